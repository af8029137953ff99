import asyncio

from tauwatch.protocol.commands.library import ClassEdit
from tauwatch.protocol.results.sessions import SessionView
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.classes import change
from tauwatch.runtime.runtime import Runtime


async def test_two_edits_of_one_class_at_once_both_take_effect(tmp_path):
    runtime = await Runtime.open(SessionView("main", "/", 0), tmp_path, tmp_path / "config")
    edits = (ClassEdit(name="coder", description="first"), ClassEdit(name="coder", instructions="second"))
    try:
        await asyncio.gather(*(change(runtime, Caller("/", {}), each) for each in edits))
        edited = runtime.library.store.agent_class("coder")
        assert (edited.description, edited.instructions) == ("first", "second")
    finally:
        await runtime.stop()
