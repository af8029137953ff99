"""The provider for OpenCode.

Its two versions are launched differently, and have plugins of their own. Those send the same messages, so
one observer follows both. What is only for version 2 is in `v2/`.
"""

import re
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar
from urllib.parse import unquote

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import safe_text
from tauwatch.config.versions import AGENT_CLIS
from tauwatch.runtime.providers.acp import Acp
from tauwatch.runtime.providers.arguments import Grammar
from tauwatch.runtime.providers.assistant import Assistant, is_picture, xdg_folder
from tauwatch.runtime.providers.base import LaunchPlan, Provider
from tauwatch.runtime.providers.evidence import Used
from tauwatch.runtime.providers.installed_version import version_to_launch
from tauwatch.runtime.providers.launch_choices import LaunchChoices
from tauwatch.runtime.providers.opencode import config
from tauwatch.runtime.providers.opencode.archive import OpenCodeArchive
from tauwatch.runtime.providers.opencode.database import database_path, model_calls
from tauwatch.runtime.providers.opencode.observer import INTERRUPT_KEYS, OpenCodeObserver
from tauwatch.runtime.providers.opencode.v2 import config as config2

_GRAMMAR = Grammar(
    switches={"--print-logs", "--pure", "--mdns", "-c", "--continue", "--fork", "--auto", "--mini"}
    | {"--standalone", "--yolo"}
)
_FIRST_ONLY = ("--session", "-s", "--continue", "-c", "--fork")  # tauwatch chooses the later conversations
_USUAL_AGENT = "build"
_ENDS_IN_ATTACHMENT = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg|pdf)[/'\"]*[\s\ufeff]*\Z", re.IGNORECASE)


def _model_and_arguments(plan: LaunchPlan) -> tuple[str | None, list[str]]:
    """The model, which must be named only once, and the user's other arguments."""
    named = _GRAMMAR.values(plan.args, "--model", "-m")
    model = named[-1] if named and not plan.has_switched_model else plan.model
    if model is not None and not all(model.partition("/")):  # it would quietly use its default
        hint = "Write it as PROVIDER/MODEL; `opencode models` lists them."
        raise Failure("bad_input", f"OpenCode has no model {model[:80]!r}.", hint)
    words = _GRAMMAR.without(plan.args, "--model", "-m", *(() if plan.is_first else _FIRST_ONLY))
    if not (plan.is_first or plan.has_new_args):
        # A conversation brings back the agent, such as Plan, that it was left in.
        words = _GRAMMAR.without(words, "--prompt", *(["--agent"] if plan.conversation_id else ()))
    if plan.mode and not plan.conversation_id:
        words = [f"--agent={plan.mode}", *_GRAMMAR.without(words, "--agent")]
    return model, words


def _save_mode(plan: LaunchPlan) -> None:
    mode = plan.mode or [_USUAL_AGENT, *_GRAMMAR.values(plan.args, "--agent")][-1]
    LaunchChoices(mode=mode).save(plan.folder)


class OpenCode(Assistant):
    """OpenCode, as version 1 is launched."""

    name = "opencode"
    observer = OpenCodeObserver
    archive = OpenCodeArchive
    headless = Acp
    takes_skills = True
    config_variable = "XDG_DATA_HOME"
    config_default = ".local/share"
    credentials = r"\w+_API_KEY|AWS_PROFILE|OPENCODE_(AUTH_CONTENT|CONFIG|CONFIG_DIR)"
    interrupt_keys = INTERRUPT_KEYS
    permission_modes: ClassVar = {"all": ("--auto",)}  # what it asks about is otherwise up to its config

    def account(self, environment: Mapping[str, str], model: str | None, args: tuple[str, ...]) -> object:
        """The account includes the provider of the model, since OpenCode has credentials for each."""
        named = re.findall(r"(?:--model[= ]|(?<!\S)-m )(\S+)", " ".join(args))
        return super().account(environment, model, args), [model or "", *named][-1].partition("/")[0]

    def can_fork(self, *, elsewhere: bool) -> bool:
        return not elsewhere  # the copy would go on working in the first one's directory

    def mention(self, path: Path) -> str | None:
        return None if is_picture(path) else super().mention(path)

    def prompt(self, text: str, as_command: bool) -> str:
        if as_command:
            # Its own commands run only from a list, which a space closes. A final @word opens another.
            return re.sub(r"\s@\S*\Z", r"\g<0> ", safe_text(text).strip())
        prompt = super().prompt(text, as_command)
        if not prompt.replace("\ufeff", "").strip():
            return f"Task: {prompt}"  # for a blank paste it reads the clipboard
        # It would try to attach the file, and miss the Enter meanwhile. It trims any blank but this one.
        names_file = _ENDS_IN_ATTACHMENT.search(unquote(prompt.replace("\\", "")))
        return prompt + "\u200b" if names_file else prompt

    async def release(self, program: str, environment: Mapping[str, str], cwd: str) -> Provider:
        version = await version_to_launch(self.name, program, environment, cwd)
        versions = AGENT_CLIS[self.name]
        return OpenCode2() if version and versions.line_of(version) in versions.later else OpenCode()

    async def arguments(self, program: str, plan: LaunchPlan) -> list[str]:
        model, others = _model_and_arguments(plan)
        _save_mode(plan)
        if "--pure" in others or plan.environment.get("OPENCODE_PURE") in ("1", "true"):
            plan.missing.append(
                "OpenCode loads no plugins, so it has none of tauwatch's tools, instructions or skills, "
                "its usage is not counted, and its dialogs are answered in its terminal."
            )
        return [
            *((f"--model={model}",) if model else ()),
            *((f"--session={plan.conversation_id}",) if plan.conversation_id else ()),
            *((f"--session={plan.forks}", "--fork") if plan.forks else ()),
            *others,
        ]

    def variables(self, plan: LaunchPlan) -> dict[str, str]:
        return config.variables(plan)

    def run_records(self, plan: LaunchPlan) -> Path:
        return Path(plan.cwd, database_path(plan.environment))

    def state_paths(self, plan: LaunchPlan) -> list[Path]:
        own = (
            xdg_folder(plan.environment, kind) / "opencode" for kind in ("CONFIG", "DATA", "STATE", "CACHE")
        )
        moved = plan.environment.get("OPENCODE_CONFIG_DIR")
        return [*own, self.run_records(plan).parent, *([Path(moved)] if moved else ())]

    def calls_in_database(self, path: Path, conversation_id: str) -> list[Used]:
        return model_calls(path, conversation_id)

    async def headless_launch(self, program: str, plan: LaunchPlan) -> tuple[list[str], dict[str, str]]:
        model, others = _model_and_arguments(plan)
        # In this mode it also listens on loopback, for anyone unless it has a password.
        locked = {"OPENCODE_SERVER_PASSWORD": secrets.token_hex()}
        return ["acp", *others], config.variables(replace(plan, model=model), for_run=True) | locked


class OpenCode2(OpenCode):
    """OpenCode, as version 2 is launched. It has no flags for its model and its agent, only settings."""

    async def arguments(self, program: str, plan: LaunchPlan) -> list[str]:
        _, others = _model_and_arguments(plan)
        if _GRAMMAR.values(others, "--server"):
            hint = "Leave out --server. Each agent has a server of its own."
            raise Failure("bad_input", "tauwatch cannot follow an OpenCode on another server.", hint)
        _save_mode(plan)
        return [
            "--standalone",  # the shared service would outlive the agent, and give its tools to others
            *((f"--session={plan.conversation_id}",) if plan.conversation_id else ()),
            *_GRAMMAR.without(others, "--agent", "--standalone"),
        ]

    def variables(self, plan: LaunchPlan, for_run: bool = False) -> dict[str, str]:
        model, others = _model_and_arguments(plan)
        agent = [None, *_GRAMMAR.values(others, "--agent")][-1]
        return config2.variables(plan, model, agent, for_run)

    async def headless_launch(self, program: str, plan: LaunchPlan) -> tuple[list[str], dict[str, str]]:
        _, others = _model_and_arguments(plan)
        return ["acp", *_GRAMMAR.without(others, "--agent")], self.variables(plan, for_run=True)


PROVIDER = OpenCode()
