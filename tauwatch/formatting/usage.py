"""A command's usage line, as the `:` line and the reference show it."""

from tauwatch.protocol.commands.base import ArgForm, Command
from tauwatch.protocol.parsing import fields


def usage(command: type[Command]) -> str:
    words = [command.words()]
    for field in fields(command):
        lead = {ArgForm.OPTION: field.flag, ArgForm.AFTER_DASHES: "--"}.get(field.arg.form, "")
        written = f"{lead} {field.arg.metavar}".strip()
        words.append(written if field.required else f"[{written}]")
    return " ".join(words)
