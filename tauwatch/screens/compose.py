"""The dialog for writing a message to an agent, above its queue and its latest receipts."""

import asyncio
import secrets
import shlex
from typing import ClassVar, cast

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Static
from textual.worker import Worker

from tauwatch.common.errors import Failure
from tauwatch.common.texts import counted, one_line, safe_text
from tauwatch.protocol.attachments import Attachment, read_attachment
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.library import LibraryList
from tauwatch.protocol.commands.messages import MessageCancel, MessageEdit, MessageMove, MessageRetry, Send
from tauwatch.protocol.results.library import EntryView
from tauwatch.protocol.results.messages import DeliveryView, Phase
from tauwatch.runtime.port import AgentSummary
from tauwatch.screens.dialog import Dialog
from tauwatch.screens.prompt_picker import PromptPicker
from tauwatch.widgets import labels
from tauwatch.widgets.addressees import AddresseeList, as_ids, as_names
from tauwatch.widgets.client import Client
from tauwatch.widgets.fields import Field, MessageField
from tauwatch.widgets.line import Line, key_hints, spread
from tauwatch.widgets.row_list import RowList

_HISTORY = 30


class Composer(Dialog):
    """Writes and sends messages, and edits the queue.

    It stays open after sending, to show the receipt. Closing it keeps the draft.
    """

    AUTO_FOCUS = "MessageField"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+g", "edit"),
        Binding("down", "pick(1)"),
        Binding("up", "pick(-1)"),
        Binding("ctrl+o", "saved_prompt"),
        Binding("ctrl+t", "attach"),
        Binding("ctrl+p", "recall(1)"),
        Binding("ctrl+n", "recall(-1)"),
        Binding("x,delete", "cancel"),
        Binding("e", "change"),
        Binding("r", "retry"),
        Binding("J,shift+down", "reorder(1)"),
        Binding("K,shift+up", "reorder(-1)"),
    ]

    def __init__(self, client: Client, agent: AgentSummary, to: str | None = None) -> None:
        super().__init__(client)
        self._agent = agent
        self._agent_id = agent.view.id
        if to is None and client.drafts.get(self._agent_id):
            to = as_names(client, client.addressees.get(self._agent_id, ""))
        self._to = Field(to or agent.view.name, placeholder="a few letters; a comma adds another")
        self._to.select_on_focus = True
        self._written = self._to.value  # before the last key
        self._addressees = AddresseeList(client)
        self._heading = Static("Queue and receipts, last on top", classes="heading")
        self._text = MessageField(client.drafts.get(self._agent_id, ""), placeholder="sent when it is ready")
        self._files = Field(client.attaching.get(self._agent_id, ""), placeholder="paths, as in a shell")
        self._messages = RowList[DeliveryView](self._row, lambda delivery: delivery.message_id)
        self._hints = Line(self._keys)
        self._loading: Worker[None] | None = None
        self._is_outdated = False
        self._recalled = -1
        self._unrecalled = ""
        self._changing: str | None = None  # the queued message whose text is in the field
        self._doubted: str | None = None  # the message that a second `r` sends regardless

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = "Message"
            for label, field in (("To", self._to), ("Text", self._text), ("Files", self._files)):
                with Horizontal(classes="row") as row:
                    row.display = field is not self._files or bool(self._files.value)
                    yield Static(label, classes="label")
                    yield field
            yield Static(classes="notice")
            self._addressees.display = False
            yield from (self._heading, self._messages, self._addressees)
            yield self._hints

    def _keys(self, width: int) -> Text:
        if self._messages.has_focus:
            keys = [("e", "edit"), ("x", "cancel"), ("J/K", "sooner/later"), ("r", "retry")]
            keys += [("Esc", "close"), ("Tab", "write"), ("Enter", "reuse text")]
        elif self._to.has_focus:
            keys = [("Enter", "choose"), ("↑↓", "move"), ("Esc", "close"), (",", "add another")]
        elif self._changing:
            keys = [("Enter", "save"), ("Esc", "leave as it was"), ("^J", "new line"), ("^G", "editor")]
        else:
            keys = [("Enter", "send"), ("Esc", "close"), ("^J", "new line"), ("Tab", "queue")]
            keys += [("⇧Tab", "to"), ("^T", "attach"), ("^O", "saved"), ("^G", "editor"), ("^P", "history")]
        return key_hints(*keys, width=width)

    def _row(self, delivery: DeliveryView, width: int) -> Text:
        progress = labels.progress(delivery)
        progress.truncate(width - 12, overflow="ellipsis")
        files = f"[{counted(len(delivery.attachments), 'file')}] " if delivery.attachments else ""
        return spread(Text(files + one_line(delivery.text)), Text.assemble("  ", progress), width)

    def on_mount(self) -> None:
        self.redraw()

    def on_descendant_focus(self, _: events.DescendantFocus) -> None:
        is_picking = self._to.has_focus
        if self._addressees.has_moved and not is_picking:  # Tab takes the highlighted one too
            self._addressees.has_moved = False
            self._to.fill(self._addressees.completed(self._to.value))
        self._addressees.display = is_picking
        self._messages.display = not is_picking
        self._heading.update("Agents" if is_picking else "Queue and receipts, last on top")
        if is_picking:
            self._addressees.offer(self._to.value, is_typed=False)
        self._hints.redraw()

    def action_pick(self, rows: int) -> None:
        if self._to.has_focus:
            self._addressees.action_move(rows)
            self._addressees.has_moved = True

    def _choose_addressee(self) -> None:
        self._addressees.has_moved = True
        self._text.focus()

    def action_attach(self) -> None:
        assert self._files.parent
        self._files.parent.display = True
        self._files.focus()

    def on_input_changed(self, event: Field.Changed) -> None:
        self.client.attaching[self._agent_id] = self._files.value
        if event.input is self._to:
            self._addressee_changed(event.value)
        self.redraw()

    def _addressee_changed(self, written: str) -> None:
        before, self._written = self._written, written
        if written in (",", f"{before},") and (chosen := f"{self._addressees.completed(before)},") != written:
            self._written = chosen
            self._to.fill(chosen)
            return
        self.client.addressees[self._agent_id] = as_ids(self.client, written)
        self.client.moved()
        if self._to.has_focus:
            self._addressees.offer(written, is_typed=True)

    def on_input_submitted(self, event: Field.Submitted) -> None:
        if event.input is self._to:
            self._choose_addressee()
        else:
            self._text.focus()

    def on_text_area_changed(self) -> None:
        if not self._changing:
            self.client.drafts[self._agent_id] = self._text.text
            self.client.moved()

    def redraw(self) -> None:
        self._is_outdated = True
        # One load at a time: over a slow link, one that each change restarted would never end.
        if self._loading is None or self._loading.is_finished:
            self._loading = self.run_worker(self._keep_up)

    async def _keep_up(self) -> None:
        while self._is_outdated:
            self._is_outdated = False
            await self._load()

    async def _load(self) -> None:
        first = self._to.value.partition(",")[0].strip().removeprefix("@")
        agent_id = next((agent.view.id for agent in self.client.agents if agent.view.name == first), None)
        messages = []
        empty = "Nothing has been sent yet."
        try:
            messages = await self.client.port.agents.recent_messages(agent_id, _HISTORY) if agent_id else []
        except Failure as failure:
            empty = one_line(failure.message)
        if self.is_attached:
            self._messages.show(messages[::-1], empty=empty)
            if not (self._messages.has_focus or self._changing):
                self._messages.action_move(-len(messages))

    async def on_message_field_submitted(self) -> None:
        text = self._text.text
        if not text.strip():
            return
        if self._changing:
            await self.wait_briefly(self._save(self._changing, text))
            return
        try:
            files = await asyncio.to_thread(self._read_files, self._files.value)
        except Failure as failure:
            self.say(str(failure))
            return
        # Emptied first, so that a second Enter cannot send it twice.
        self._text.fill("")
        self._recalled = -1
        self.on_text_area_changed()
        paths, self._files.value = self._files.value, ""
        await self.wait_briefly(self._send(Send(self._to.value, text, attach=files), paths))

    def _read_files(self, paths: str) -> tuple[Attachment, ...]:
        """Terminals quote or escape the path of a file that is dropped on them, as a shell would."""
        try:
            words = shlex.split(paths)
        except ValueError as error:
            raise Failure("bad_input", f"Files: {error}.", "Quote them as in a shell.") from None
        return tuple(read_attachment(path, self.client.port.caller.cwd) for path in words)

    async def _send(self, command: Send, paths: str) -> None:
        client = self.client
        wording = (command.to, command.text)
        key = client.in_doubt.pop(wording, None) or secrets.token_hex()
        try:
            await client.port.execute(command, key)
            self.say("")
        except Failure as failure:
            results = failure.result if isinstance(failure.result, list) else []
            if is_in_doubt := failure.code == "host_down":
                client.in_doubt[wording] = key
                failure.hint = "Sending the same text again cannot double it."
            if is_in_doubt or all(each.retry_safe for each in results):  # or Enter would double it for others
                self._give_back(command.text)
                self._files.value = client.attaching[self._agent_id] = paths
            self.say(str(failure))

    def _give_back(self, text: str) -> None:
        if self.is_attached:
            self._text.fill(text + self._text.text)
        else:
            self.client.drafts[self._agent_id] = text + self.client.drafts.get(self._agent_id, "")

    def on_row_list_chosen(self) -> None:
        if self._addressees.display:
            self._choose_addressee()
        elif delivery := self._messages.current:
            self._text.fill(self._text.text + delivery.text)
            self._text.focus()

    def action_recall(self, steps: int) -> None:
        if self._recalled < 0:
            self._unrecalled = self._text.text
        earlier = self._messages.rows
        self._recalled = max(min(self._recalled + steps, len(earlier) - 1), -1)
        self._text.fill(earlier[self._recalled].text if self._recalled >= 0 else self._unrecalled)

    @property
    def _chosen(self) -> DeliveryView | None:
        return self._messages.current if self._messages.has_focus else None

    async def attempt(self, command: Command) -> bool:
        if succeeded := await super().attempt(command):
            await self._load()  # so that the next key acts on the new order
        return succeeded

    async def action_cancel(self) -> None:
        if delivery := self._chosen:
            await self.wait_briefly(self.attempt(MessageCancel(delivery.message_id)))

    async def action_retry(self) -> None:
        if (delivery := self._chosen) is None:
            return
        doubted = self._doubted
        self._doubted = None
        force = delivery.delivery_phase is Phase.FINISHED and not delivery.retry_safe
        if force and doubted != delivery.message_id:
            self._doubted = delivery.message_id
            self.say("It was typed once already. Press r again to send it a second time.")
        else:
            await self.wait_briefly(self.attempt(MessageRetry(delivery.message_id, force)))

    async def action_reorder(self, sooner: int) -> None:
        if (delivery := self._chosen) and delivery.queue_position:
            for other in self._messages.rows:
                if other.queue_position == delivery.queue_position - sooner:
                    place = (other.message_id, None) if sooner > 0 else (None, other.message_id)
                    await self.wait_briefly(self.attempt(MessageMove(delivery.message_id, *place)))

    def action_change(self) -> None:
        if (delivery := self._chosen) and delivery.queue_position:
            self._changing = delivery.message_id
            self._text.fill(delivery.text)
            self._text.focus()
            self.say("Editing a queued message.", "dim")
        elif delivery:
            self.say("Only a queued message can be edited.")

    async def _save(self, message_id: str, text: str) -> None:
        if await self.attempt(MessageEdit(message_id, text)) and self.is_attached:
            self._stop_changing()

    def _stop_changing(self) -> None:
        self._changing = None
        self._text.fill(self.client.drafts.get(self._agent_id, ""))
        self._messages.focus()
        self.say("")

    def action_close(self) -> None:
        if self._changing:
            self._stop_changing()
        else:
            super().action_close()

    def action_saved_prompt(self) -> None:
        client = self.client
        to = self._to.value
        draft = self._text.text

        def back(text: str) -> Composer:
            client.drafts[self._agent_id] = "\n".join(filter(None, (draft, safe_text(text))))
            return Composer(client, self._agent, to)

        async def offer() -> None:
            prompts = cast(list[EntryView], await client.port.execute(LibraryList("prompts")))
            if self.is_active:
                self.app.switch_screen(PromptPicker(client, prompts, back))

        if not self._changing:
            client.opening = asyncio.create_task(offer())

    def action_edit(self) -> None:
        async def edit() -> None:
            try:
                self._text.fill((await self.client.edit(self._text.text, "")).rstrip())
            except Failure as failure:
                self.say(str(failure))

        self.run_worker(edit())
