import asyncio

import pytest

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.sessions import SessionView
from tauwatch.runtime.core import tasks as tasks_module
from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.core.tasks import Tasks, TaskTrouble
from tauwatch.runtime.runtime import Runtime
from tests.support.waiting import PATIENCE


async def refuse():
    raise Failure("conflict", "a secret prompt")


async def test_failure_that_nobody_waits_for_is_logged_without_its_words(caplog):
    tasks = Tasks(Bus())
    with pytest.raises(Failure):
        await tasks.start_for_caller(refuse())
    assert caplog.text == ""
    await asyncio.wait([tasks.start(refuse())])
    assert "failed with conflict at" in caplog.text
    assert "secret" not in caplog.text


async def test_work_that_fails_once_is_logged_and_goes_on_unshown(caplog):
    bus = Bus()
    tasks = Tasks(bus)
    shown = []
    tries = []
    bus.subscribe(TaskTrouble, shown.append)

    async def watch():
        tries.append(None)
        if len(tries) == 1:
            raise OSError(24, "Too many open files")

    await tasks.keep_going("watching", watch)
    assert (len(tries), shown, "OSError" in caplog.text) == (2, [], True)


async def test_watcher_that_keeps_failing_is_shown_until_it_works_again(tmp_path, monkeypatch):
    monkeypatch.setattr(tasks_module, "_STEADY_AFTER", 0.5)
    (config := tmp_path / "config").write_text("a file, where the folder should be")
    runtime = await Runtime.open(SessionView("main", "/", 0), tmp_path, config)
    await runtime.start()
    bus, inbox = runtime.services.bus, runtime.inbox
    title = "watching config.toml keeps failing"

    def titles():
        return [item.title for item in inbox.open_items()]

    try:
        await bus.until(lambda: title in titles(), PATIENCE, "an item")
        config.unlink()
        config.mkdir()
        (config / "config.toml").write_text('look.theme = "dark"')
        await bus.until(lambda: title not in titles(), PATIENCE, "no item")
        assert runtime.services.settings.current.look.theme == "dark"
    finally:
        await runtime.stop()
