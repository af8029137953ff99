"""A fault in what a provider's file declares is refused, in a message that names the key."""

import json

import pytest

from tauwatch.common.errors import Failure
from tauwatch.config.provider_files import provider_files, read_definition

OSC = "osc7501 = true\n"
ASKS = "tool = 't', input = 'i'"
FAULTS = {
    "": "ready: ",
    "osc7501 = 'yes'": "osc7501 must be true or false",
    "ready = '>'\ndraft = 'x'": "draft: ",
    OSC + "ready = '>'\ndraft = '('": "draft is not a regular expression",
    OSC + "args = ['{{hooks}}']": "args: {{hooks}} is not one of",
    OSC + "args = ['{{hook:xml}}']": "args: {{hook:xml}} must be quoted",
    OSC + "resume_args = ['{{conversation}}']": "resume_args: no event names",
    OSC + "variables.TAUWATCH_TOKEN = 'x'": "variables: 'TAUWATCH_TOKEN'",
    OSC + "variables.'A=B' = 'x'": "variables: 'A=B'",
    OSC + 'variables.A = "\\u0000"': "variables: A holds a NUL",
    OSC + "variables.A = 1": "variables.* must be text",
    OSC + "home = { variable = 'A B', default = '~' }": "variable: 'A B'",
    OSC + "home.variable = 'A'": "`default`",
    OSC + "home = { variable = 'A', default = '~' }\nfiles.'a.json' = '{}'": "'a.json' must be a table",
    OSC + "files.'../out' = ''": "files: '../out'",
    OSC + "files.'a/../../out' = ''": "files: 'a/../../out'",
    OSC + "files.'/tmp/out' = ''": "files: '/tmp/out'",
    OSC + "files.'~/out' = ''": "files: '~/out'",
    OSC + "files.'.' = ''": "files: '.'",
    OSC + "files = { a = '', 'a/b' = '' }": "files: 'a/b'",
    OSC + "files.hooks.json = ''": "files: 'hooks' must be text",
    OSC + "files.'a.json'.at = 2020-01-01": "files: JSON cannot hold",
    OSC + "files.a = '{{hook.__class__}}'": "files: {{hook.__class__}} is not one of",
    OSC + "log = '{{folder}}/log'": "log: it needs events",
    OSC + "log = '~/shared.jsonl'\nevents = [{ when = {}, prompt = 'p' }]": "log: it must begin",
    OSC + "[[events]]\nwhen = {}\npromt = 'p'": "line 5: Object contains unknown field `promt`",
    OSC + "events = [{ prompt = 'p' }]": "`when`",
    OSC + "events = [{ when = {} }]": "events: each needs",
    OSC + "events = [{ when = {}, state = 'done' }]": "state: with osc7501",
    OSC + "events = [{ when = {}, state = 'over' }]": "state cannot be 'over'",
    OSC + "events = [{ when = {}, tool = 't' }]": "tool: ",
    OSC + f"events = [{{ when = {{}}, {ASKS}, shows = 'Allow?' }}]": "shows: it must name",
    OSC + f"events = [{{ when = {{}}, {ASKS}, shows = '{{{{i}}}}' }}]": "shows: it needs allow_key",
    "ready = '>'\nevents = [{ when = {}, prompt = 'p' }]": 'one must have state = "done"',
}


@pytest.mark.parametrize(("text", "words"), FAULTS.items(), ids=list(FAULTS.values()))
def test_fault_is_named(tmp_path, text, words):
    (path := tmp_path / "bad.toml").write_text(f"program = 'cat'\n{text}")
    with pytest.raises(Failure) as caught:
        read_definition(path)
    assert caught.value.message.startswith(f"{path}, line ") and words in caught.value.message


SLIPS = {
    "args = ['{{ hook }}']": ("args: {{ hook }}", "Write {{hook}}."),
    "files.'a.json'.b = ['{{ mcp:json }}']": ("files: {{ mcp:json }}", "Write {{mcp:json}}."),
    "events = [{ when = {}, answer = 'said[0]' }]": ("events[0].answer: ", "dots alone"),
    "events = [{ when = { '$.a' = 1 }, answer = 'b' }]": ("events[0].when: ", "dots alone"),
    "[files.'a.json']\nb = 1\ndialog = 'x'": ("dialog: ", "Move it above"),
    "args = ['{{hook }}']": ("args: {{hook }}", "Write {{hook}}."),
    "files.run = 'exec {{hook}'": ("files: {{hook}", "Write {{hook}}."),
    "variables.A = '{folder}/a'": ("variables: {folder}", "Write {{folder}}."),
    "home = { variable = 'A', default = '$HOME/.a' }": ("home.default: ", "~/"),
    "deny_key = '\\u001b'": ("deny_key: ", "double quotes"),
    "[files.'a.json']\nb = 1\nassistant = true": ("assistant: ", "Move it above"),
    "events = [{ when.a = 1, prompt = 'p' }, { when = { a = 1, b = 2 }, answer = 'b' }]": (
        "events[1].when: ",
        "narrower",
    ),
    "[events]\nwhen = {}\nprompt = 'p'": ("events must be a list", "[[events]]"),
    "events = [{ when = {}, state = 'over' }]": ("state cannot be", "done, error, idle, working"),
}


@pytest.mark.parametrize("text", SLIPS, ids=[words for words, _ in SLIPS.values()])
def test_likely_slip_is_named_with_its_remedy(tmp_path, text):
    (path := tmp_path / "bad.toml").write_text(f"program = 'cat'\n{OSC}{text}")
    with pytest.raises(Failure) as caught:
        read_definition(path)
    words, remedy = SLIPS[text]
    assert words in caught.value.message and remedy in caught.value.hint


def test_braces_of_a_script_are_no_slip(tmp_path):
    script = 'const {folder} = process.env; run(f"{hook}", "${folder}", {a: {{mcp:json}}})'
    (path := tmp_path / "good.toml").write_text(f"program = 'cat'\n{OSC}files.run = '{script}'")
    assert read_definition(path).files == {"run": script}


def test_doctor_tells_of_a_file_that_cannot_be_used(session):
    session.provider("gone", "program = 'acme --fast'\nready = '>'")
    session.provider("fine", "program = 'cat'\nready = '>'")
    session.provider("local", "program = './in-some-project'\nready = '>'")
    session.provider("claude", "program = 'cat'\nready = '>'")
    found = json.loads(session.run("--json", "doctor").stdout)
    ignored, gone = (each["detail"] for each in found if each["check"].startswith("provider "))
    assert "claude.toml is ignored" in ignored and "gone.toml: program: 'acme --fast'" in gone
    assert "`program` of gone.toml" in session.refusal("agent spawn", "bot", "--provider", "gone").hint


def test_hidden_files_are_no_providers(tmp_path):
    (folder := tmp_path / "providers").mkdir()
    (folder / "a.toml").touch()
    (folder / "._a.toml").write_bytes(b"\0\5\x16\7")
    (folder / ".#a.toml").symlink_to("me@host.1")
    assert provider_files(tmp_path) == [folder / "a.toml"]
