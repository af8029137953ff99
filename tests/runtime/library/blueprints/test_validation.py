import json

import pytest

from tauwatch.runtime.library.blueprints import reading

FAULTY = """
nme = "x"
inputs = { a = [1] }
[steps.one]
kind = "shell"
needs = ["two", "tree"]
run = "echo {{ inputs.b }} {{ 1 + 1 }}"
[steps.two]
kind = "shel"
needs = ["one"]
[steps.three]
kind = "approval"
promt = "?"
timeout = "soon"
when = "{{ steps.four.output }} > 3"
[steps.four]
kind = "loop"
retries = "many"
[steps.four.steps.ask]
kind = "decision"
class = "nobody"
agent = "api"
prompt = "{{ previous.gone.output }} {{ steps.ask.outptu }}"
[steps.self]
kind = "automation"
needs = ["self"]
blueprint = "bad.toml"
"""


def test_every_fault_is_reported_at_once_by_file_step_and_field(session):
    (file := session.project / "bad.toml").write_text(FAULTY)
    done = session.run("--json", "automation", "validate", "bad.toml")
    faults = json.loads(done.stdout)["faults"]
    assert done.returncode == 2 and {each["file"] for each in faults} == {str(file)}
    expected = [
        (None, "nme", "did you mean name"),
        (None, "inputs.a", "text or a number"),
        ("one", "needs", "a cycle: one needs two needs one"),
        ("one", "needs", "unknown step 'tree'; did you mean three"),
        ("one", "run", "unknown input 'b'"),
        ("one", "run", "unknown reference '1 + 1'"),
        ("two", "kind", "did you mean shell"),
        ("three", "promt", "unknown field"),
        ("three", "timeout", "not a duration"),
        ("three", "when", "add four to needs"),
        ("three", "when", "compare"),
        ("four", "max", "unbounded loop"),
        ("four", "retries", "int"),
        ("four/ask", "choices", "needs it"),
        ("four/ask", "agent", "exactly one"),
        ("four/ask", "class", "no class 'nobody'"),
        ("four/ask", "prompt", "'gone' is no step"),
        ("four/ask", "prompt", "did you mean output"),
        ("self", "needs", "a cycle"),
        ("self", "blueprint", "calls itself"),
    ]
    for step, field, words in expected:
        assert any(
            (each["step"], each["field"]) == (step, field) and words in each["message"] for each in faults
        ), words
    assert len(faults) == len(expected)
    refused = session.run("automation", "run", "bad.toml")
    assert refused.returncode == 2 and f"{file}, step four, max: an unbounded loop" in refused.stderr
    assert session.call("automation runs") == []


def nested(depth):
    return {"run": "true"} if not depth else {"kind": "loop", "max": 1, "steps": {"a": nested(depth - 1)}}


def test_what_is_past_a_limit_is_refused(session):
    def refusal(name):
        return session.refusal("automation validate", name)

    session.blueprint("deep", {"a": nested(8)})
    assert session.call("automation validate", "deep")["faults"] == []
    session.blueprint("deeper", {"a": {"kind": "automation", "blueprint": "deep"}})
    session.blueprint("deepest", {"a": nested(9)})
    session.blueprint(
        "rounds", {"a": {"kind": "loop", "max": 1000, "steps": {"b": nested(1) | {"max": 1000}}}}
    )
    for level in range(8):
        calls = {f"s{n}": {"kind": "automation", "blueprint": f"wide{level + 1}"} for n in range(30)}
        session.blueprint(f"wide{level}", calls)
    session.blueprint("wide8", {"a": {"run": "true"}})
    step = '[steps.s{}]\nkind = "approval"\n'
    session.library_file("automations/long.toml", "".join(map(step.format, range(10_001))))
    session.library_file("automations/huge.toml", "#" * 2_000_000)
    session.library_file("automations/keys.toml", "a." * 400_000 + "a = 1")
    for name in ("deeper", "deepest", "rounds", "wide0", "long", "huge", "keys"):
        assert refusal(name).code == "too_large", name
    session.library_file("automations/lists.toml", "a = " + "[" * 100_000)
    assert refusal("lists").exit_code == 2


@pytest.mark.parametrize("saved", [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n")])
def test_file_with_a_bom_or_crlf_runs_the_same(session, saved):
    text = '[steps.a]\nkind = "shell"\nrun = """\nprintf café\nprintf !\n"""\n'
    (session.project / "a b.toml").write_bytes(saved(text).encode())
    done = session.call("automation run", "a b.toml", "--wait")
    assert (done["name"], done["steps"]["a"]["output"]) == ("a b", "café!")


def test_examples_are_valid_and_a_copy_is_the_users_own(session):
    listed = session.call("automation list")
    assert len(listed) == 3 and all(each["steps"] and not each["faults"] for each in listed)
    made = session.call("automation new", "mine", "--from", "nightly-tests")
    assert made["origin"] == "yours" and session.call("automation validate", made["path"])["name"] == "mine"
    assert session.refusal("automation new", "mine").code == "name_in_use"
    assert session.refusal("automation run", "nothing").exit_code == 3
    assert "task must be given" in session.refusal("automation run", "implement-review-approve").message
    assert "did you mean target" in session.refusal("automation run", "checks", "--input", "targt=x").message


def test_only_some_of_very_many_cycles_are_reported(session):
    session.blueprint("pairs", {f"s{n}": {"run": "true", "needs": [f"s{n ^ 1}"]} for n in range(4000)})
    assert len(session.refusal("automation validate", "pairs").result["faults"]) == 10


def test_letter_case_of_a_kind_does_not_matter():
    faults = reading.Faults()
    blueprint = reading.read('[steps.a]\nkind = "Shell"\nrun = "TRUE"', "flow.toml", faults)
    assert (blueprint.steps["a"].kind, blueprint.steps["a"].run, faults) == ("shell", "TRUE", [])
