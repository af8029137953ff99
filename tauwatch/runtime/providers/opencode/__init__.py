"""OpenCode."""

import argparse
import re
import secrets
from collections.abc import Mapping
from urllib.parse import unquote

from msgspec.structs import replace

from tauwatch.protocol.errors import Failure
from tauwatch.protocol.texts import inert
from tauwatch.runtime.providers.acp import Acp
from tauwatch.runtime.providers.assistant import Assistant
from tauwatch.runtime.providers.base import Plan
from tauwatch.runtime.providers.opencode import config
from tauwatch.runtime.providers.opencode.observer import INTERRUPT_KEYS, OpenCodeObserver

_ENDS_IN_ATTACHMENT = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg|pdf)[/'\"]*[\s\ufeff]*\Z", re.IGNORECASE)


def _split(plan: Plan) -> tuple[str | None, list[str]]:
    """The model, which must be named only once, and the user's other arguments."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--model", "-m", default=plan.model)
    if not plan.is_first:  # these began the first conversation; tauwatch chooses the later ones
        parser.add_argument("--session", "-s", "--prompt")
        parser.add_argument("--continue", "-c", "--fork", action="store_true")
    try:
        given, others = parser.parse_known_args(plan.args)
    except argparse.ArgumentError as error:
        raise Failure("bad_usage", f"OpenCode's {error}.") from None
    if given.model and not all(given.model.partition("/")):  # it would quietly use its default
        hint = "Write it as PROVIDER/MODEL; `opencode models` lists them."
        raise Failure("bad_input", f"OpenCode has no model {given.model[:80]!r}.", hint)
    return given.model, others


class OpenCode(Assistant):
    name = "opencode"
    observer = OpenCodeObserver
    headless = Acp
    takes_skills = True
    config_variable = "XDG_DATA_HOME"
    config_default = ".local/share"
    credentials = r"\w+_API_KEY|AWS_PROFILE|OPENCODE_(AUTH_CONTENT|CONFIG|CONFIG_DIR)"
    interrupt_keys = INTERRUPT_KEYS

    def account(self, environment: Mapping[str, str], model: str | None, args: tuple[str, ...]) -> object:
        """It has credentials for each provider of models."""
        named = re.findall(r"(?:--model[= ]|(?<!\S)-m )(\S+)", " ".join(args))
        return super().account(environment, model, args), [model or "", *named][-1].partition("/")[0]

    def prompt(self, text: str, as_command: bool) -> str:
        if as_command:
            # Its own commands run only from a list, which a space closes. A final @word opens another.
            return re.sub(r"\s@\S*\Z", r"\g<0> ", inert(text).strip())
        prompt = super().prompt(text, as_command)
        if not prompt.replace("\ufeff", "").strip():
            return f"Task: {prompt}"  # for a blank paste it reads the clipboard
        # It would try to attach the file, and miss the Enter meanwhile. It trims any blank but this one.
        names_file = _ENDS_IN_ATTACHMENT.search(unquote(prompt.replace("\\", "")))
        return prompt + "\u200b" if names_file else prompt

    async def arguments(self, program: str, plan: Plan) -> list[str]:
        model, others = _split(plan)
        return [
            *((f"--model={model}",) if model else ()),
            *((f"--session={plan.conversation_id}",) if plan.conversation_id else ()),
            *others,
        ]

    def variables(self, plan: Plan) -> dict[str, str]:
        return config.variables(plan)

    async def headless_launch(self, program: str, plan: Plan) -> tuple[list[str], dict[str, str]]:
        model, others = _split(plan)
        # In this mode it also listens on loopback, for anyone unless it has a password.
        locked = {"OPENCODE_SERVER_PASSWORD": secrets.token_hex()}
        return ["acp", *others], config.variables(replace(plan, model=model), for_run=True) | locked
