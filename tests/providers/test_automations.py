"""The shipped example, from end to end on real agent CLIs."""

import pytest

from tests.support.model_server import in_turn
from tests.support.repository import Repository
from tests.support.waiting import until

pytestmark = pytest.mark.providers


@pytest.mark.parametrize(("coder", "reviewer"), [("claude", "codex"), ("opencode", "claude")])
def test_one_cli_implements_another_reviews_and_a_person_approves(install, box, model, coder, reviewer):
    repo = Repository.create(box)
    repo.commit({"a.txt": "a\n"})
    first, second = install(coder), install(reviewer)
    task = in_turn(["[[run touch made.txt]]", f"[[reply {first.tool_prefix}reply made it]]"])
    model.replies_to = {"Their author says: made it": f"[[reply {second.tool_prefix}reply no fault found]]"}
    inputs = (f"--input={each}" for each in (f"task={task}", f"coder={coder}", f"reviewer={reviewer}"))
    run_id = box.call("automation run", "implement-review-approve", *inputs)["run_id"]

    def gate():
        for item in box.inbox("action_needed"):
            if "allow" in item["choices"]:
                box.call("inbox resolve", item["id"], "allow")
        return box.inbox("approval")

    def screens():
        return "\n".join(box.read(each["name"]) for each in box.call("agent list")) + str(box.inbox())

    until(lambda: gate() or len(box.call("agent list")) == 2, screens)
    (item,) = until(gate, screens)
    assert "The author: made it" in item["body"] and "The reviewer: no fault found" in item["body"]
    box.call("inbox resolve", item["id"], "approve")
    branch = box.wait_for_automation(run_id, "completed")["steps"]["commit"]["output"]
    assert repo.git("ls-tree", "--name-only", branch).split() == ["a.txt", "made.txt"]
    assert [each["provider"] for each in box.call("agent list")] == [coder, reviewer]
    until(lambda: {each["lifecycle"] for each in box.call("agent list")} == {"paused"}, screens)
