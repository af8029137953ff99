"""Tasks on the real CLIs."""

import pytest

from tests.support.repository import Repository
from tests.support.waiting import until

pytestmark = pytest.mark.providers


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "pi", "qwen"])
def test_modes_decide_whether_an_edit_asks(box, install, name):
    cli = install(name)
    repo = Repository.create(box)
    repo.commit({"a.txt": ""})
    cli.trust_worktrees()
    for mode, kind in {"ask": "action_needed", "edit": "completion"}.items():
        text = cli.write_file(box.home / "shop.wt" / mode / "hat.txt", "hat\n")
        box.call("task", text, "--provider", name, "--name", mode, "--mode", mode)
        until(lambda mode=mode, kind=kind: mode in [each["agent"] for each in box.inbox(kind)], box.inbox)
    box.call("agent finish", "edit")
    assert (repo / "hat.txt").read_text() == "hat\n"
