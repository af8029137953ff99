"""Questions, plans, trust and other dialogs of the real CLIs, answered in the Inbox."""

import re
import signal

import pytest

from tauwatch.common.errors import Failure
from tests.support.model_server import call, together
from tests.support.repository import Repository
from tests.support.waiting import until

pytestmark = pytest.mark.providers
PLAN = "# Add a cache\n\n1. Measure **first**\n2. Then add it\n"


def question(text, *labels, several=False):
    options = [{"label": label, "description": f"about {label}"} for label in labels]
    return {"question": text, "header": text[:5], "multiSelect": several, "options": options}


DATABASE = question("Which database?", "Postgres", "SQLite")
NAME = question("What is it called, in `code` and " + "at length " * 14 + "?", "shop", "store")
EXTRAS = question("Which extras?", "Cache", "Queue", "Search", several=True)


def shown(box, title, agent="bot"):
    def find():
        return [each for each in box.inbox() if title in each["title"] and each["choices"]]

    return until(find, lambda: f"{box.inbox()}\n{box.read(agent)}")[0]


def decide_next(box, title, choice):
    """Returns the item that took the choice.

    Gemini CLI may show one parallel call and then put an earlier one in its place. An answer to the first
    is rightly refused.
    """

    def attempt():
        item = shown(box, title)
        try:
            return box.call("inbox resolve", item["id"], choice)
        except Failure as failure:
            if failure.code != "conflict":
                raise
            return None

    return until(attempt, lambda: box.read("bot"))


def answer_of(box, delivery):
    return box.wait_for_delivery(delivery, delivery_phase="finished")["answer"]


@pytest.mark.needs("questions")
def test_question_is_answered_by_its_label(box, cli):
    cli.start_asking()
    message = box.send("bot", cli.put_questions(DATABASE))
    item = shown(box, "Which database?")
    assert (item["title"], item["choices"]) == ("Which database?", ["Postgres", "SQLite"])
    assert "about SQLite" in item["body"]
    assert box.refusal("inbox resolve", item["id"], "Postgres", "SQLite").code == "bad_input"
    decided = box.call("inbox resolve", item["id"], "SQLite")
    assert (decided["status"], decided["choice"]) == ("decided", "SQLite")
    answer = answer_of(box, message)
    assert "SQLite" in answer and "Postgres" not in answer
    assert box.inbox("action_needed") == []


@pytest.mark.needs("questions")
def test_several_questions_several_answers_and_a_typed_one_across_a_crash(box, cli):
    cli.start_asking()
    questions = (DATABASE, NAME, EXTRAS) if cli.takes_several_answers else (DATABASE, NAME)
    message = box.send("bot", cli.put_questions(*questions))
    first = shown(box, "Which database?")
    box.call("inbox resolve", first["id"], "Postgres")
    second = shown(box, "What is it called")
    box.stop(signal.SIGKILL)
    box.start()
    assert box.refusal("inbox resolve", first["id"], "SQLite").code == "conflict"
    own = "1 bazaar " + " ".join(map(str, range(1000, 1220)))
    box.call("inbox resolve", second["id"], "--text", own)
    wanted = ["Postgres", own]
    if cli.takes_several_answers:
        box.call("inbox resolve", shown(box, "Which extras?")["id"], "Search", "Cache", "--text", "Mail")
        wanted += ["Cache", "Search", "Mail"]
    answer = answer_of(box, message)
    assert [each for each in (*wanted, "SQLite", "Queue") if each in answer] == wanted


@pytest.mark.needs("questions")
def test_wrapped_labels_are_offered_on_a_small_screen_and_no_earlier_ones(box, cli):
    cli.start_asking()
    box.attach(size=(45, 22))
    for labels in (
        ("Postgres with replicas (Recommended)", "MySQL", "SQLite"),
        ("Postgres", "MySQL", "Redis"),
    ):
        message = box.send("bot", cli.put_questions(question("Which database?", *labels)))
        item = shown(box, "Which database?")
        assert item["choices"] == list(labels)
        box.call("inbox resolve", item["id"], labels[2])
        assert labels[2] in answer_of(box, message)


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_tick_made_in_the_terminal_before_a_restart_changes_no_answer(box, install, name):
    cli = install(name)
    cli.start_asking()
    message = box.send("bot", cli.put_questions(EXTRAS))
    shown(box, "Which extras?")
    cli.press_until("1", lambda: re.search(r"\[\S+\] Cache", box.read("bot")))
    box.restart().call("inbox resolve", shown(box, "Which extras?")["id"], "Queue")
    assert "Cache" not in answer_of(box, message)


@pytest.mark.needs("questions")
def test_question_that_was_answered_in_the_terminal_takes_no_answer_from_the_inbox(box, cli):
    cli.start_asking()
    message = box.send("bot", cli.put_questions(DATABASE))
    item = shown(box, "Which database?")
    until(lambda: cli.press("\r") or box.agent("bot")["input"]["state"] != "action_required", longest_gap=1)
    assert box.refusal("inbox resolve", item["id"], "SQLite").code == "conflict"
    assert "Postgres" in answer_of(box, message)


def test_codex_question_that_blocks_nothing_is_answered_by_a_message(box, model, install):
    cli = install("codex")
    cli.start()
    cli.ask(call("request_user_input_async", questions=[{"title": "Which port?", "options": ["80", "8080"]}]))
    item = shown(box, "Which port?")
    assert item["choices"] == ["80", "8080"]
    box.call("inbox resolve", item["id"], "8080")
    until(lambda: "Which port?\nMy answer: 8080" in model.requests[-1].prompt)


@pytest.mark.needs("plans")
def test_plan_is_sent_back_with_a_comment_and_then_approved(box, model, cli):
    def has_heard(words):
        return any(words in f"{each.prompt} {each.tool_output}" for each in model.requests)

    propose = cli.start_planning(model)
    box.send("bot", propose(PLAN))
    behind = box.send("bot", "[[say behind]]")
    item = shown(box, "has a plan: Add a cache")
    assert (item["body"].strip(), item["choices"][:2]) == (PLAN.strip(), ["approve", "revise"])
    box.call("inbox resolve", item["id"], "--text", "Leave out the measuring")
    until(lambda: has_heard("Leave out the measuring"), lambda: box.read("bot"))
    assert answer_of(box, behind) == "behind"
    box.send("bot", propose(PLAN.replace("a cache", "it")))
    box.call("inbox resolve", shown(box, "has a plan: Add it")["id"], "approve")
    until(lambda: has_heard(cli.plan_approved), lambda: box.read("bot"))
    box.wait("bot", "ready")
    assert box.inbox("action_needed") == []


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_trust_dialog_names_the_folder_and_takes_yes_or_no(box, install, name):
    cli = install(name)
    for cli.agent in ("no", "yes"):
        (folder := box.home / f"new-{cli.agent}" / ".git").mkdir(parents=True)
        (folder / "HEAD").write_text("ref: refs/heads/main\n")
        cli.spawn("--cwd", folder.parent)
        item = shown(box, str(folder.parent), cli.agent)
        assert item["choices"] == ["yes", "no"]
        assert box.call("inbox resolve", item["id"], cli.agent)["status"] == "decided"
    assert cli.ask("[[say trusted]]")["answer"] == "trusted"
    settings = (".claude.json", ".codex/config.toml", ".gemini/trustedFolders.json")
    stored = "".join(path.read_text() for each in settings if (path := box.home / each).exists())
    assert "new-yes" in stored and ("new-no" not in stored or "DO_NOT_TRUST" in stored or name == "claude")


def test_trust_dialog_of_claude_code_in_a_worktree_says_that_it_is_for_the_repository(box, install):
    cli = install("claude")
    repo = Repository.create(box, box.home / "new")
    repo.commit({"a.txt": "a"})
    cli.spawn("--cwd", repo.path, "--worktree")
    item = shown(box, "whether you trust", cli.agent)
    assert "Yes trusts this repository" in item["body"]
    assert box.call("inbox resolve", item["id"], "yes")["status"] == "decided"
    assert cli.ask("[[say trusted]]")["answer"] == "trusted"


def test_dialog_that_codex_does_not_report_is_an_item_with_its_lines(box, install):
    cli = install("codex")
    cli.spawn("--model", "gpt-5.5")
    box.wait("bot", "action_required")
    until(lambda: [each for each in box.inbox() if "Use existing model" in each["body"]], box.inbox)
    cli.choose("Use existing model")
    assert cli.ask("[[say on]]")["answer"] == "on"
    assert box.inbox("action_needed") == []


def test_dialog_that_gemini_shows_while_it_claims_to_work_is_an_item_with_its_lines(box, model, install):
    install("gemini").start("--model", "gemini-2.5-pro")
    model.outage = 404
    box.send("bot", "hello")
    box.wait("bot", "action_required")
    until(
        lambda: [each for each in box.inbox() if "have access to gemini-2.5-pro" in each["body"]], box.inbox
    )


def test_parallel_calls_are_answered_one_by_one(box, cli):
    cli.start()
    message = box.send("bot", together(*(f"[[run touch file-{number}]]" for number in range(3))))
    for _ in range(3):
        decide_next(box, "touch file-", "allow")
    answer_of(box, message)
    assert sorted(path.name for path in box.project.glob("file-*")) == ["file-0", "file-1", "file-2"]


def test_denying_one_of_several_parallel_calls_runs_only_those_allowed(box, cli):
    cli.start()
    box.send("bot", together(*(f"[[run touch file-{number}]]" for number in range(2))))
    allowed = decide_next(box, "touch file-", "allow")
    denied = decide_next(box, "touch file-", "deny")
    box.wait("bot", "ready")
    assert denied["body"].split()[1] != allowed["body"].split()[1]
    assert not (box.project / denied["body"].split()[1]).exists()
