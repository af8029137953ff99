"""Checks that a session survives logging out, can watch files, and keeps its own files private."""

import configparser
import contextlib
import os
import pwd
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from tauwatch.clients.doctor.programs import output_of
from tauwatch.common import paths
from tauwatch.config.versions import OLDEST_GIT, is_older, version_in
from tauwatch.protocol.results.setup import Finding


def logout(root: Path, user: str) -> Finding:
    """Whether logging out ends the user's processes, by logind's files under `root`.

    Of drop-ins with one name, /etc's counts; they apply in name order.
    """
    if not (root / "run/systemd/system").is_dir():
        return Finding("logout", "ok", "systemd does not run, so nothing ends the session")
    folders = [root / each / "systemd" for each in ("usr/lib", "usr/local/lib", "run", "etc")]
    drop_ins = {file.name: file for folder in folders for file in folder.glob("logind.conf.d/*.conf")}
    main = [file for folder in folders if (file := folder / "logind.conf").exists()][-1:]
    parser = configparser.ConfigParser(strict=False, interpolation=None, default_section="Login")
    for file in (*main, *(drop_ins[name] for name in sorted(drop_ins))):
        with contextlib.suppress(configparser.Error, UnicodeDecodeError):
            parser.read(file)
    values = parser.defaults()
    only = values.get("killonlyusers", "").split()
    kills = (
        user in only if only else values.get("killuserprocesses", "no").lower() in ("yes", "true", "on", "1")
    )
    if not kills or user in values.get("killexcludeusers", "root").split():
        return Finding("logout", "ok", "logind leaves your processes running")
    fix = "Run `loginctl enable-linger`, and start with `systemd-run --user --scope tauwatch session start`."
    return Finding("logout", "warning", "logind ends what you started when you log out", fix)


def _privacy(check: str, folders: list[Path], loose_bits: int, mend: str, harm: str) -> Finding:
    there = [each for each in folders if each.exists()]
    if foreign := [str(each) for each in there if each.stat().st_uid != os.getuid()]:
        return Finding(
            check, "problem", f"{foreign[0]} is another user's", f"chown -R $USER {shlex.join(foreign)}"
        )
    if loose := [str(each) for each in there if each.stat().st_mode & loose_bits]:
        return Finding(check, "problem", f"others can {harm}", f"chmod {mend} {shlex.join(loose)}")
    nearest = next(each for each in (folders[0], *folders[0].parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return Finding(
            check, "problem", f"{nearest} is no folder that you can write", "Mend that, or set TAUWATCH_HOME."
        )
    return Finding(check, "ok", f"{folders[0]} is yours")


def _git(environment: Mapping[str, str]) -> Finding:
    if not (said := (output_of(environment, "git", "--version") or "").strip()):
        detail = "not on your PATH; worktrees and the Git screen need it"
        return Finding("git", "warning", detail, "Install git.")
    if (version := version_in(said)) and is_older(version, OLDEST_GIT):
        detail = f"{version} is older than {OLDEST_GIT}, which worktrees and the Git screen need"
        return Finding("git", "warning", detail, "Upgrade it: see https://git-scm.com/downloads")
    return Finding("git", "ok", said)


def _inotify_in_use() -> tuple[int, int]:
    """The instances and the watches of this user's processes."""
    instances = 0
    watches = 0
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # it has ended, or is not ours to read
            if process.stat().st_uid != os.getuid():
                continue
            for descriptor in (process / "fd").iterdir():
                with contextlib.suppress(FileNotFoundError):
                    if os.readlink(descriptor) == "anon_inode:inotify":
                        instances += 1
                        watches += (process / "fdinfo" / descriptor.name).read_bytes().count(b"inotify wd:")
    return instances, watches


def _inotify_limit(kind: str) -> int:
    """The machine's, or the user namespace's if that is lower."""
    files = Path(f"/proc/sys/fs/inotify/max_user_{kind}"), Path(f"/proc/sys/user/max_inotify_{kind}")
    return min(int(file.read_text()) for file in files if file.exists())


def _inotify() -> Finding:
    instances, watches = _inotify_in_use()
    for kind, used, needed, ample in (
        ("instances", instances, 8, 1024),
        ("watches", watches, 20_000, 524_288),
    ):
        if (limit := _inotify_limit(kind)) - used < needed:
            detail = (
                f"{max(limit - used, 0):,} of {limit:,} {kind} are free; "
                "when they run out, tauwatch polls for changed files, which is slower"
            )
            setting = f"fs.inotify.max_user_{kind}={max(ample, 2 * limit)}"
            fix = f"Run `sudo sysctl {setting}`, and add that setting to a file in /etc/sysctl.d."
            return Finding("inotify", "warning", detail, fix)
    return Finding("inotify", "ok", f"{watches:,} of {_inotify_limit('watches'):,} watches are in use")


def findings(config: str, environment: Mapping[str, str]) -> Iterator[Finding]:
    yield _git(environment)
    if os.path.isdir("/proc/sys/fs/inotify"):
        yield _inotify()
    with contextlib.suppress(KeyError):  # a user with no name has no login
        yield logout(Path("/"), pwd.getpwuid(os.getuid()).pw_name)
    state = [Path(paths.state_directory()), *Path(paths.sessions_directory()).glob("*")]
    yield _privacy("state", state, 0o077, "go-rwx", "read your prompts and agents' environments")
    written = [Path(config), *Path(config).glob("*.toml"), *Path(config).glob("*/*.toml")]
    yield _privacy("config", written, 0o002, "o-w", "change what tauwatch runs")
