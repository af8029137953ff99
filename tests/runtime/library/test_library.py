import shutil

import pytest

from tests.support.waiting import until

SKILL = "---\nname: pdf\ndescription: Reads PDFs\n---\nUse pdftotext.\n"


def relaunch(session, bot):
    session.call("agent clear", "bot")
    bot.wait_for_launch()
    return session.session_directory / "agents" / session.agent("bot")["id"]


def test_classes_are_made_edited_reset_and_deleted(session):
    shipped = session.call("class list")
    assert [each["name"] for each in shipped] == ["architect", "coder", "orchestrator", "reviewer", "tester"]
    for name in ("coder", "tester"):
        session.call("class edit", name, "--instructions", 'Say """hi""" \\\nto all')
    assert session.call("class show", "coder")["instructions"] == 'Say """hi""" \\\nto all'
    assert session.call("class show", "coder", "--default") == shipped[1]
    session.call("class create", "ops", "--provider", "shell")
    assert session.call("class reset", "coder") == [shipped[1]] != [session.call("class show", "tester")]
    session.call("class reset", "--all")
    assert [each for each in session.call("class list") if each["name"] != "ops"] == shipped
    assert session.call("agent spawn", "a", "--class", "ops")["provider"] == "shell"
    for words, status in (
        (("agent spawn", "b"), 2),
        (("agent spawn", "b", "--class", "nothing"), 3),
        (("class create", "ops"), 6),
        (("class create", "x", "--model", "m"), 2),
        (("class create", "../x"), 2),
        (("class delete", "coder"), 6),
        (("class delete", "ops"), 6),
        (("class reset", "ops"), 3),
    ):
        assert session.refusal(*words).exit_code == status, words
    session.call("library rename", "classes/ops", "classes/sre")
    assert session.agent("a")["class"] == "sre"
    session.call("agent set", "a", "class=")
    session.call("class delete", "sre")
    assert session.call("class list") == shipped


def test_instructions_layer_and_a_class_names_the_model(session, claude):
    session.library_file("classes/common.toml", '\ufeffinstructions = """\r\nCommon é\r\n"""\r\n')
    session.call("class create", "own", "--provider", "claude", "--model", "small", "--instructions", "Class")
    session.call("agent set", "bot", "class=own", "instructions=Agent")
    assert (
        (relaunch(session, claude) / "instructions.md").read_text().endswith("\n\nCommon é\n\nClass\n\nAgent")
    )
    assert session.call("agent spawn", "b", "--class", "own")["model"] == "small"
    assert session.call("agent spawn", "c", "--class", "own", "--provider", "shell")["model"] is None


def test_broken_file_is_reported_by_name_and_line_while_the_rest_work(session):
    file = session.library_file("classes/bad.toml", 'description = "x"\ninstrutions = "y"\n')
    session.library_file("library/skills/odd/SKILL.md", "---\nname: odd\ndescripton: a\n---\n")
    items = until(lambda: len(found := session.inbox("problem")) == 2 and found)
    bodies = "".join(item["body"] for item in items)
    assert "bad.toml, line 2" in bodies and "SKILL.md, line 2: the front matter has no description" in bodies
    assert len(session.call("class list")) == 5 and session.shell("a", "--class", "coder")
    assert session.refusal("agent spawn", "b", "--provider", "shell", "--class", "bad").exit_code == 2
    file.write_text('instructions = "y"')
    shutil.rmtree(session.tauwatch_home / "library/skills/odd")
    until(lambda: not session.inbox("problem"))


def test_prompts_have_folders_tags_and_stars_that_follow_a_rename(session):
    index = session.library_file("library/index.toml", "# mine\n")
    for name in ("a", "review/très strict"):
        session.call("library save", f"prompts/{name}", "# Be strict\nvery")
    session.call("library tag", "prompts/review/très strict", "code", "daily")
    session.call("library star", "prompts/review/très strict")
    session.call("library rename", "prompts/review/très strict", "prompts/z")
    listed = [
        (each["entry"], each["starred"], each["tags"]) for each in session.call("library list", "prompts")
    ]
    assert listed == [("prompts/z", True, ["code", "daily"]), ("prompts/a", False, [])]
    assert session.call("library list", "--tag", "daily")[0]["description"] == "Be strict"
    read = session.call("library read", "prompts/a")
    session.library_file("library/prompts/a.md", "edited by hand")
    assert (
        session.refusal("library save", "prompts/a", "x", "--sha256", read["sha256"]).code == "stale_revision"
    )
    assert session.refusal("library rename", "prompts/z", "prompts/a").code == "name_in_use"
    assert session.refusal("library save", "prompts/../../x", "x").code == "bad_input"
    assert session.refusal("library save", "skills/x", "no front matter").code == "bad_input"
    assert session.refusal("library delete", "prompts/z").code == "unconfirmed"
    session.call("library delete", "prompts/z", "--yes")
    assert index.read_text().strip() == "# mine" and len(session.call("library list", "prompts")) == 1


def test_deployments_are_listed_from_either_side_and_orphans_removed(session, claude):
    def deployed(*words):
        return [(each["skill"], each["target"]) for each in session.call("skill deployments", *words)]

    for name in ("docs/pdf", "other"):
        session.call("library save", f"skills/{name}", "--", SKILL.replace("pdf", name[-3:], 1))
    session.library_file("library/skills/docs/pdf/run.sh", "true")
    session.call("class create", "temp")
    session.puppet("plain")
    assert session.call("skill deploy", "other", "all")["unsupported"] == ["plain"]
    assert "cannot take a skill" in session.refusal("skill deploy", "other", "plain").message
    session.call("skill deploy", "docs/pdf", "bot")
    session.call("skill deploy", "docs/pdf", "class:temp")
    session.restart().call("library rename", "skills/docs/pdf", "skills/pdf")
    assert deployed("pdf") == [("pdf", "class:temp"), ("pdf", "@bot")]
    assert deployed("--target", "bot") == [("other", "all"), ("pdf", "@bot")]
    assert (relaunch(session, claude) / "library/skills/pdf/run.sh").exists()
    session.call("skill withdraw", "pdf", "bot")
    shutil.rmtree(session.tauwatch_home / "library/skills/other")
    (session.tauwatch_home / "classes/temp.toml").unlink()
    assert not (relaunch(session, claude) / "library/skills").exists()
    assert "other" in session.inbox("update")[0]["body"]
    assert [each["why"] for each in session.call("library orphans", "--remove")] == [
        "the skill is gone",
        "the class is gone",
    ]
    assert deployed() == session.call("library orphans") == []


@pytest.mark.parametrize(
    "front",
    [
        "name: PDF Tools\ndescription: Use when: asked",
        "description: >-\n  Use when:\n  asked\nname: 'pdf'\nargument-hint: [a] [b]",
    ],
)
def test_skill_that_the_clis_load_is_copied_whole(session, claude, front):
    folder = session.library_file("library/skills/pdf/SKILL.md", f"---\n{front}\n---\n").parent
    session.library_file("library/skills/pdf/templates/SKILL.md", "template")
    session.library_file("library/skills/shared.md", "shared")
    (folder / "ref.md").symlink_to("../shared.md")
    assert session.call("library list", "skills")[0]["description"] == "Use when: asked"
    session.call("skill deploy", "pdf", "bot")
    session.call("agent clear", "bot")
    (link,) = session.session_directory.rglob("ref.md")
    assert link.read_text() == "shared" and (link.parent / "templates/SKILL.md").read_text() == "template"


def test_linked_entry_still_leads_to_its_file_after_a_rename(session):
    session.library_file("dotfiles/p.md", "kept")
    session.library_file("library/prompts/other.md", "").with_name("p.md").symlink_to("../../dotfiles/p.md")
    session.call("library rename", "prompts/p", "prompts/deep/p")
    assert session.refusal("library save", "prompts/deep/p", "a" * 2_000_000).code == "too_large"
    assert session.call("library read", "prompts/deep/p")["text"] == "kept"
