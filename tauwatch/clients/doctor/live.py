"""`tauwatch doctor --live`: tries each installed CLI, and lists its evidence in words safe to share."""

import platform
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence

from tauwatch import __version__
from tauwatch.clients.connection import Note
from tauwatch.clients.doctor import providers
from tauwatch.clients.doctor.redaction import Redactor
from tauwatch.clients.doctor.throwaway import throwaway_session
from tauwatch.clients.doctor.trial import Trial, run_trial
from tauwatch.common.errors import Failure
from tauwatch.config.settings import Settings
from tauwatch.protocol.commands.setup import Doctor
from tauwatch.protocol.results.agents import InputState, Lifecycle
from tauwatch.protocol.results.messages import Phase
from tauwatch.protocol.results.setup import Finding

PATIENCE = 90.0  # for each CLI
_HTTP_STATUS = re.compile(r"\b(?:40[0-4]|429|50[0-4]|529)\b")
_REPORT = "If that changes nothing, put this output in a bug report."


def installed(clis: Sequence[str], environment: Mapping[str, str]) -> list[str]:
    return [name for name in clis if shutil.which(name, path=environment.get("PATH"))]


def check_wanted(command: Doctor, clis: Sequence[str], environment: Mapping[str, str]) -> None:
    """Raise unless there is a CLI to try, and the user has agreed to the cost."""
    if not (names := installed(clis, environment)):
        message = f"No agent CLI that this can try is on your PATH: {', '.join(clis)}."
        raise Failure("not_found", message, "`tauwatch doctor` says how to get one.")
    if not command.yes:
        message = (
            f"This starts {', '.join(names)} in this directory, with your own settings, hooks and account, "
            "and sends each one short prompt. That is billed as usual, and stays in its history."
        )
        raise Failure("unconfirmed", message, "Give --yes.")


def _obstacle(name: str, trial: Trial) -> tuple[str, str]:
    """Why a trial went no further, and what to do. Nothing that the CLI said is quoted."""
    by_hand = f"Run `{name}` in this directory"
    if trial.agent.limited_until:
        return "its account is at a usage limit", f"Try again after {trial.agent.limited_until}."
    if trial.agent.lifecycle is not Lifecycle.LIVE:
        fix = f"{by_hand} to see why, and check providers.{name}.args in your settings."
        return f"it exited with status {trial.agent.exit_code}", fix
    if trial.dialog and trial.dialog.topic == "trust":
        return "it asks for your trust, which was not given", f"{by_hand}, answer that, and try again."
    if trial.wants_sign_in:
        return "it shows a sign-in or set-up screen", f"{by_hand}, sign in, and try again."
    if trial.agent.input.state is InputState.ACTION_REQUIRED:
        return "it shows a dialog, which was not answered", f"{by_hand} to see what it asks, and try again."
    if not trial.was_typed:
        fix = f"{by_hand}, and see that it starts at an empty prompt. {_REPORT}"
        return "it never showed that it was at its prompt", fix
    if not trial.has_receipt:
        fix = f"See that no setting, policy or wrapper turns off its hooks or plugins. {_REPORT}"
        return "the prompt was typed, but it never reported that", fix
    said = " ".join([trial.agent.retrying or "", *(each.title for each in trial.items)])
    status = f" (HTTP {found[0]})" if (found := _HTTP_STATUS.search(said)) else ""
    fix = f"{by_hand} and send a prompt, to check its sign-in, model and network. {_REPORT}"
    if trial.delivery.delivery_phase is not Phase.FINISHED:
        return f"its turn did not end in time{status}", fix
    if reason := trial.delivery.reason:
        return f"{reason.explanation}{status}", fix
    return "its turn ended, but it reported no answer", f"See that its hooks are on. {_REPORT}"


def _evidence(name: str, trial: Trial) -> Iterator[Finding]:
    """One finding for each kind of evidence.

    Each of the first steps needs the one before, so only the first that is missing is a problem.
    """
    steps = {
        "readiness": trial.was_typed,
        "prompt box": trial.was_typed,
        "receipt": trial.has_receipt,
        "answer": trial.has_receipt and bool(trial.delivery.answer) and not trial.delivery.reason,
    }
    extras = {
        "usage": (
            bool(trial.agent.usage.tokens),
            "no tokens were counted, so costs and budgets will miss it",
            f"See that it saves its conversations. {_REPORT}",
        ),
        "tools": (
            trial.has_tools,
            "the model did not call tauwatch's tool, so it may be unable to reach other agents",
            f"See that it trusts this directory and allows the MCP server `tauwatch`. {_REPORT}",
        ),
        "gauges": (
            trial.has_gauges,
            "it did not tell how full its context is",
            f"See that no policy or wrapper replaces the settings that tauwatch gives it. {_REPORT}",
        ),
    }
    missing = next((step for step, has_arrived in steps.items() if not has_arrived), None)
    for step, has_arrived in steps.items():
        if has_arrived:
            yield Finding(f"{name} {step}", "ok", "arrived")
        elif step == missing:
            yield Finding(f"{name} {step}", "problem", *_obstacle(name, trial))
        else:
            yield Finding(f"{name} {step}", "note", "not reached")
    for extra, (has_arrived, loss, fix) in extras.items():
        if has_arrived:
            yield Finding(f"{name} {extra}", "ok", "arrived")
        elif missing:
            yield Finding(f"{name} {extra}", "note", "not reached")
        else:
            yield Finding(f"{name} {extra}", "warning", loss, fix)


def _explained(name: str, trial: Trial, redact: Callable[[str, str], str]) -> Iterator[Finding]:
    why = redact(trial.explanation.why, trial.screen)
    yield Finding(f"{name} state", "note", f"{trial.explanation.state}: {why}")
    for source, words in trial.explanation.evidence.items():
        yield Finding(f"{name} evidence {source}", "note", redact(words, trial.screen))


def findings(
    clis: Sequence[str],
    settings: Settings,
    cwd: str,
    environment: Mapping[str, str],
    note: Note,
    patience: float = PATIENCE,
) -> list[Finding]:
    arguments = {name: each.args for name, each in settings.providers.items()}
    redact = Redactor(environment, cwd, (word for words in arguments.values() for word in words))
    found = [Finding("tauwatch", "ok", f"{__version__}, on {platform.system()} {platform.machine()}")]
    for version in providers.versions(clis, environment):
        name = version.check
        found.append(version)
        if name not in installed(clis, environment):
            continue
        if note:
            note(f"trying {name}, for at most {patience:g} seconds")
        try:
            with throwaway_session(cwd, environment) as session:
                trial = run_trial(session, name, arguments.get(name, ()), patience)
        except (Failure, OSError) as error:
            fix = f"Check your settings for it with `tauwatch doctor`. {_REPORT}"
            found.append(Finding(f"{name} launch", "problem", redact(str(error)), fix))
        else:
            found += [*_evidence(name, trial), *_explained(name, trial, redact)]
    return found
