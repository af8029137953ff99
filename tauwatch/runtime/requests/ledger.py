"""The requests, and who is waiting for each."""

import asyncio
from typing import Any

from msgspec.structs import replace

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.protocol.results.requests import RequestStatus, RequestView
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.requests.request import Request, RequestChanged
from tauwatch.runtime.services import Services


class Ledger:
    """Stores requests, and keeps the pending ones at hand."""

    def __init__(self, services: Services, roster: Roster) -> None:
        self._services = services
        self._roster = roster
        self.pending: dict[str, Request] = {}
        self.awaited: dict[str, Request] = {}  # by an `ask` that is still running
        self.heeded: set[str] = set()  # those of them whose asker will read its result
        self.unreported: list[Request] = []  # when the last session ended

    async def load(self) -> None:
        stored = await self._services.journal.load("requests", Request, only_open=True)
        self.pending = {request.id: request for request in stored if request.is_pending}
        self.unreported = [request for request in stored if request.unreported]

    def pending_for(self, agent_id: str) -> list[Request]:
        return [request for request in self.pending.values() if request.agent_id == agent_id]

    async def get(self, request_id: str) -> Request | None:
        """Find a request, pending or not. It is up to date on return, with no other change in between."""
        if request_id in self.pending:
            return self.pending[request_id]
        found = await self._services.journal.load("requests", Request, id=request_id)
        return self.pending.get(request_id, found[0] if found else None)

    async def find(self, request_id: str) -> Request:
        if (request := await self.get(request_id)) is None:
            hint = "See `tauwatch request list`."
            raise Failure("not_found", f"There is no request {request_id[:80]!r}.", hint)
        return request

    def store(self, event: str, before: Request, **changes: Any) -> asyncio.Future[None]:
        request = replace(before, **changes)
        if request.is_pending:
            self.pending[request.id] = request
        else:
            self.pending.pop(request.id, None)
        if request.id in self.awaited:
            self.awaited[request.id] = request
        row = TableRow(
            "requests", request.id, request.agent_id, request.is_pending or request.unreported, request
        )
        durable = self._services.journal.record(request.agent_id, event, request, row)
        self._services.bus.publish(RequestChanged(request))
        return durable

    def make(self, request: Request) -> None:
        """Add a request. On a full disk it is not stored, and the caller takes it out of `pending`."""
        self.pending[request.id] = request
        row = TableRow("requests", request.id, request.agent_id, True, request)
        self._services.journal.record(request.agent_id, "request_made", request, row, or_drop=True)
        self._services.bus.publish(RequestChanged(request))

    def settle(self, request: Request, status: RequestStatus, **changes: Any) -> asyncio.Future[None]:
        return self.store("request_settled", request, status=status, unreported=True, **changes)

    def reported(self, request: Request, notice_id: str | None = None) -> None:
        if request.id not in self.pending:  # a retry may have opened it again
            self.store("request_reported", request, unreported=False, notice_id=notice_id)

    def view(self, request: Request) -> RequestView:
        return RequestView(
            request_id=request.id,
            agent=self._roster.name_of(request.agent_id) or request.agent_id,
            status=request.status,
            reply=request.reply,
            reason=request.reason,
            asker=self._roster.name_of(request.asker_id),
            subject=request.subject,
            message_id=request.message_id,
            reminded=request.ignored > 0,
            created_at=iso_time(request.created_at),
        )
