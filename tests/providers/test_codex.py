"""What is Codex's own: skills, which reach it through its instructions."""

import json
import re

import pytest

pytestmark = pytest.mark.providers


def test_long_list_of_skills_arrives_whole_and_a_skill_can_be_read_in_its_sandbox(install, box, model):
    cli = install("codex")
    box.call("class create", "zoo", "--provider", "codex")
    for number in range(12):
        heading = f"name: s{number}\ndescription: {'Handles one animal. ' * 50}Number {number}."
        box.library_file(f"library/skills/s{number}/SKILL.md", f"---\n{heading}\n---\nGently, {number}.\n")
        box.call("skill deploy", f"s{number}", "class:zoo")
    cli.start("--class", "zoo")
    cli.ask("hello")
    seen = json.dumps(model.requests[-1].body)
    assert sorted(map(int, re.findall(r"Number (\d+)\.", seen))) == list(range(12))
    folder = re.search(r"NAME/SKILL.md in (\S+)\. ", seen)[1]
    assert "Gently, 7." in cli.ask(cli.read_file(f"{folder}/s7/SKILL.md"))["answer"]
    assert not list((box.home / cli.config).parent.rglob("s7"))
