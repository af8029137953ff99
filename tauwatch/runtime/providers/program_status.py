"""The observer that takes a program's activity from its OSC 7501 status reports."""

from tauwatch.runtime.providers.evidence import Activity, Reported, TurnError
from tauwatch.runtime.providers.observer import Observer, ObserverContext
from tauwatch.runtime.terminal.emulator import ProgramStatus

_NEEDS = {"permission": "asks for permission", "question": "has a question", "auth": "needs you to sign in"}


class StatusObserver(Observer):
    """An observer that keeps the program's activity.

    The root record is the program's activity, unless any record is blocked.
    """

    source = "osc7501"

    def __init__(self, context: ObserverContext) -> None:
        super().__init__(context)
        self.activity: Activity | None = None
        if self.pane.emulator.statuses:  # an adopted program will not repeat itself
            self.status("", None)

    def status(self, record_id: str, status: ProgramStatus | None) -> None:
        records = self.pane.emulator.statuses
        blocker = next((each for each in records.values() if each.state == Activity.BLOCKED), None)
        if blocker:
            self.report(Activity.BLOCKED, blocker.message or _NEEDS.get(blocker.kind or "", "needs you"))
        elif record_id == "" or self.activity is Activity.BLOCKED:
            # Any other record's report says nothing new of the root, so it is no new ready observation.
            root = records.get("")
            self.report(Activity(root.state) if root else None, root.message if root else "")

    def report(self, activity: Activity | None, detail: str, error: TurnError | None = None) -> None:
        """Take what a source says of the activity. A subclass may hold it back, or know better."""
        self.announce(activity, detail, error)

    def announce(self, activity: Activity | None, detail: str, error: TurnError | None) -> None:
        """Set the activity, and emit it to the runtime."""
        self.activity = activity
        self.emit(Reported(activity, self.source, detail, error))
