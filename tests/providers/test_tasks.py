"""Tasks on the real CLIs."""

import pytest

from tests.support.repository import Repository
from tests.support.waiting import until

pytestmark = pytest.mark.providers


@pytest.mark.needs("a package", "a mode that asks")
def test_modes_decide_whether_an_edit_asks(box, cli):
    name = cli.name
    repo = Repository.create(box)
    repo.commit({"a.txt": ""})
    cli.trust_worktrees()
    for mode, kind in {"ask": "action_needed", "edit": "completion"}.items():
        text = cli.write_file(box.home / "shop.wt" / mode / "hat.txt", "hat\n")
        box.call("task", text, "--provider", name, "--name", mode, "--mode", mode)
        until(lambda mode=mode, kind=kind: mode in [each["agent"] for each in box.inbox(kind)], box.inbox)
    box.call("agent finish", "edit")
    assert (repo / "hat.txt").read_text() == "hat\n"


@pytest.mark.parametrize("name", ["gemini", "qwen"])
def test_mode_goes_before_a_yolo_in_the_settings(box, install, name):
    cli = install(name)
    box.configure(f'[providers.{name}]\nargs = ["--yolo"]')
    until(lambda: "--yolo" in str(box.call("config get", f"providers.{name}.args")))
    Repository.create(box).commit({"a.txt": ""})
    cli.trust_worktrees()
    box.call("task", "[[run touch made]]", "--provider", name, "--name", "bot", "--mode", "ask")
    until(lambda: any("touch made" in each["title"] for each in box.inbox("action_needed")), box.inbox)
