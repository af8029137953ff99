"""The exception for errors that a person can act on, and the exit status for each error code."""

from __future__ import annotations

EXIT_CODES = {
    "failed": 1,
    "delivery_failed": 1,
    "ask_failed": 1,
    "internal_error": 1,
    "corrupt_journal": 1,
    "disk_full": 1,
    "host_down": 1,
    "git_failed": 1,
    "run_failed": 1,
    "check_failed": 1,
    "bad_usage": 2,
    "bad_input": 2,
    "bad_frame": 2,
    "too_large": 2,
    "no_terminal": 2,
    "not_a_repository": 2,
    "file_too_large": 2,
    "unsupported_content": 2,
    "not_found": 3,
    "no_session": 4,
    "restarting": 4,
    "timed_out": 5,
    "conflict": 6,
    "name_in_use": 6,
    "unauthorized": 6,
    "duplicate_reply": 6,
    "deadlock": 6,
    "watch_cycle": 6,
    "rate_limited": 6,
    "spawn_limit": 6,
    "unconfirmed": 6,
    "unapproved": 6,
    "merge_conflict": 6,
    "unauthorized_path": 6,
    "stale_revision": 6,
    "version_mismatch": 6,
}


UNKNOWN_COMMAND = "The session does not take that command"
TO_UPGRADE = "Run `tauwatch session restart` with the newer one; agents keep running."


class Failure(Exception):
    """An error to show to a person: a stable code, what went wrong, and a hint for what to do next."""

    def __init__(self, code: str, message: str, hint: str = "", *, result: object = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint
        # What is known despite the failure, such as the deliveries of a send that timed out.
        self.result = result

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.code, self.message), vars(self)

    @property
    def exit_code(self) -> int:
        return EXIT_CODES.get(self.code, 1)

    def as_json(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message, "hint": self.hint}

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".rstrip()
