"""After a restart, takes over the agents that the keeper held for the earlier session process."""

import contextlib
import logging
import os
import shutil
from pathlib import Path

from tauwatch.protocol.keeper import BACKLOG_BYTES
from tauwatch.protocol.results.agents import Lifecycle
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import Adopted, AgentsLost, ProcessEnded
from tauwatch.runtime.agents.keeper_link import KeptProcess
from tauwatch.runtime.agents.launcher import Launcher, key_of
from tauwatch.runtime.agents.progress import Progress
from tauwatch.runtime.agents.readiness import Readiness
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.set_aside import SetAsideProcess
from tauwatch.runtime.core.process_tree import carries
from tauwatch.runtime.providers.evidence import Activity, Reported
from tauwatch.runtime.services import Services
from tauwatch.runtime.terminal.emulator import Emulator
from tauwatch.runtime.terminal.last_screen import save_last_screen
from tauwatch.runtime.terminal.ring import Ring

log = logging.getLogger(__name__)


async def adopt(services: Services, roster: Roster, launcher: Launcher) -> list[SetAsideProcess]:
    """Reconnect each live agent to its process, and pause those whose process has gone.

    Returns the processes that run on without an agent, since its record cannot be read.
    """
    stored = {
        each.agent_id: each for each in await services.journal.load("progress", Progress, only_open=True)
    }
    children = await launcher.keeper.connect()
    lost = []
    for agent in roster:
        launcher.refresh_workspace(agent)
        record = agent.record
        earlier = stored.get(agent.id)
        if earlier and earlier.readiness.generation != record.generation:
            earlier = None
        is_live = record.lifecycle is Lifecycle.LIVE
        if is_live and (child := children.pop(key_of(agent, record.generation), None)):
            _take_over(services, launcher, agent, child, earlier)
            continue
        agent.stray_pid = earlier.pid if earlier and carries(earlier.pid, agent.secrets.token) else None
        if is_live:
            _keep_screen(agent, launcher.files / key_of(agent, record.generation))
            launcher.note_stopped(agent, was_cut_off=True)
            services.bus.publish(ProcessEnded(agent))
            lost += [] if record.sleeps else [agent]
    if lost:
        services.bus.publish(AgentsLost(lost))
    set_aside = []
    for child in children.values():
        if _is_set_aside(child.key, roster):
            set_aside.append(SetAsideProcess(child, launcher.keeper, launcher.files))
        else:  # ended, or spawned but never acknowledged to anyone
            os.close(child.fd)
            launcher.keeper.release(child.key)
    _remove_unused_files(roster, launcher.files, launcher.spools)
    return set_aside


def _rebuilt_screen(ring: Ring, until: int) -> tuple[Emulator, bytes] | None:
    """As `Ring.recover`. A fault is logged, and must not keep the session from starting."""
    try:
        return ring.recover(until)
    except Exception:
        log.exception("A screen could not be rebuilt")
        return None


def _keep_screen(agent: Agent, stem: Path) -> None:
    """Keep what a launch showed when a reboot, say, ended it."""
    with contextlib.suppress(OSError):  # the disk is full
        ring = Ring(stem)
        if not agent.record.sleeps and (recovered := _rebuilt_screen(ring, ring.offset)):
            save_last_screen(agent.folder, recovered[0])
        ring.discard()


def _is_set_aside(name: str, roster: Roster) -> bool:
    """Whether a launch's key, or a file's name, is that of an agent whose record cannot be read."""
    return any(f"{name}.".startswith(f"{agent_id}.") for agent_id in roster.set_aside)


def _take_over(
    services: Services, launcher: Launcher, agent: Agent, child: KeptProcess, earlier: Progress | None
) -> None:
    agent.long_messages.mkdir(parents=True, exist_ok=True)
    agent.readiness = Readiness()
    ring = Ring(launcher.files / child.key)
    backlog = child.backlog
    child.backlog = b""
    recovered = _rebuilt_screen(ring, earlier.offset if earlier else ring.offset)
    screen, missed = recovered or (launcher.new_screen(os.get_terminal_size(child.fd)), b"")
    launch = launcher.begin(agent, child, ring, screen, earlier)
    services.bus.publish(Adopted(agent))
    launch.end_unfinished_input()
    if len(backlog) >= BACKLOG_BYTES and agent.readiness.activity is Activity.WORKING:
        launch.observe(Reported(None, "gap"))  # its report of rest may be in what the keeper dropped
    launch.driver.guarded(launch.driver.replay, missed, backlog)
    launcher.notice_exit(agent, launch)


def _remove_unused_files(roster: Roster, *directories: Path) -> None:
    """What stays is a folder for each agent, and the files of each launch that runs."""
    folders = {agent.id for agent in roster}
    launches = {agent.launch.child.key for agent in roster if agent.launch}
    for path in (each for directory in directories for each in directory.iterdir()):
        if _is_set_aside(path.name, roster):
            continue
        if path.is_dir():
            if path.name not in folders | launches:
                shutil.rmtree(path)
        elif path.stem not in launches:
            path.unlink()
