"""An agent CLI whose permission dialogs are answered with keys."""

from abc import abstractmethod

from tauwatch.runtime.providers.base import Scene
from tauwatch.runtime.providers.composer import ComposerObserver
from tauwatch.runtime.providers.dialog_text import Dialog
from tauwatch.runtime.providers.evidence import AT_REST, Activity, PermissionAsked
from tauwatch.runtime.providers.permissions import Permissions
from tauwatch.runtime.terminal.emulator import Emulator


class KeyedObserver(ComposerObserver):
    def __init__(self, scene: Scene) -> None:
        self.permissions = Permissions(scene, self.read_dialog)
        super().__init__(scene)

    @abstractmethod
    def read_dialog(self, emulator: Emulator) -> Dialog | None:
        """A dialog whose first choice allows once, if one shows."""

    def report(self, activity: Activity | None, detail: str) -> None:
        self.permissions.reported(activity is Activity.BLOCKED)
        if activity in AT_REST:
            self.permissions.forget()
        super().report(activity, detail)

    def output(self, data: bytes) -> None:
        self.permissions.look()
        super().output(data)

    def keys(self, keys: bytes) -> None:
        self.permissions.keys_typed()
        super().keys(keys)

    @property
    def decision_delay(self) -> float:
        return self.permissions.delay

    def decide(self, request: PermissionAsked, allow: bool) -> bool:
        return self.permissions.decide(request, allow)
