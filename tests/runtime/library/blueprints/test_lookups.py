import shutil
import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tauwatch.runtime.library.blueprints import lookups, quoting

# Each prints the value between < and >.
PLACES = [
    ": <<'END-X'\nit's\nEND-X\n: $(:)#'\n'; printf %s '<{{ v }}>'",
    'printf %s "$(cat <<.\n<{{ v }}>\n.\n)"',
    "printf '<%s>' {{ v }}",
    'printf %s "<{{v}}>"',
    "printf %s '<{{ v }}>'",
    "printf %s \"$(printf %s '<{{ v }}>')\"",
    'printf %s "$(printf %s "<{{ v }}>")"',
    'x=`printf "<%s>" {{ v }}`; printf %s "$x"',
    "# it's {{ v }}\n: \"it's\" \\' $((1 << 2)) a#b; printf %s \\<{{ v }}\\>",
    'printf %s "$(cat <<END\n<{{ v }}>\nEND\n)"',
    ": <<-'END'\n\tit's\n\tEND\nprintf %s '<'\"{{ v }}\"'>'",
    ": \"<<END (\"; (printf %s '<{{ v }}>')",
]


@pytest.mark.parametrize("shell", ["sh", "bash"])
@settings(max_examples=15)
@given(st.text(st.sampled_from("'\"`$\\ \n\t*;&|(){}#~!-=é"), max_size=12))
@example("")
@example("$(echo run) `echo run` '; echo run; ' \"; echo run; \" *\nEND\n{{ v }}")
def test_value_is_data_wherever_it_stands(shell, value):
    script, variables = quoting.script("\n".join(PLACES))
    done = subprocess.run(
        [shutil.which(shell), "-c", script],
        env={"PATH": "/usr/bin:/bin", **dict.fromkeys(variables, value)},
        capture_output=True,
    )
    assert (done.stdout.decode(), done.stderr) == (f"<{value}>" * len(PLACES), b"")


@pytest.mark.parametrize(
    "script",
    [
        "echo $(( {{ v }} ))",
        "echo ${{ v }}",
        'echo "\\{{ v }}"',
        "cat <<'!'\n{{ v }}\n!",
        "cat <<E\n$(echo '{{ v }}')\nE",
        "echo \"$(case x in x) echo '{{ v }}';; esac)\"",
    ],
)
def test_place_where_a_value_cannot_be_data_is_refused(script):
    with pytest.raises(ValueError, match=r"look-up|value|case"):
        quoting.script(script)


def test_text_is_expanded_once():
    assert (
        lookups.expand("{{a}} {{{{ a }} {{ b }}", {"a": "{{ b }}", "b": r"\1"}.get) == r"{{ b }} {{ a }} \1"
    )


@pytest.mark.parametrize(
    ("condition", "value", "expected"),
    [
        ("{{ v }}", "yes", True),
        ("{{ v }}", "False\n", False),
        ("{{ v }}", "a == b", True),
        ("{{ v }} == 'needs work'", "needs work\n", True),
        ('{{ v }} != ""', "", False),
        ("{{ v }} == x", "x == x", False),
        ("{{ v }} contains FAIL", "1 FAILED", True),
    ],
)
def test_condition(condition, value, expected):
    assert lookups.condition_fault(condition) is None
    assert lookups.holds(condition, lambda _: value) is expected


@pytest.mark.parametrize("rest", ["not contains z", "== a or b", "== a && {{ v }}", "=== a", "!== a", "> 1"])
def test_condition_that_would_mean_something_else_is_a_fault(rest):
    assert lookups.condition_fault("{{ v }} " + rest)
