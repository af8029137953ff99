import pytest

from tauwatch.runtime.terminal.output_search import OutputSearch


def finds(text, *steps, size=None, before=b"", at_prompt=False):
    """A step is output, or in a list, keys."""
    search = OutputSearch(text, before, lambda: at_prompt)
    for step in steps:
        if isinstance(step, list):
            search.typed(step[0].encode())
        else:
            data = step.encode()
            for start in range(0, len(data), size or len(data)):
                search.output(data[start : start + (size or len(data))])
    return search.is_found


@pytest.mark.parametrize("size", [1, 3, None])
@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("3 passed", ["\x1b[32m3 \x1b[1mpassed\x1b[0m"]),
        ("3 passed", ["3\x1b[1Cpassed\r\n"]),
        ("日本語  ok", ["日本語\tok"]),
        ("done", [["echo done\r"], "echo done\r\ndone\r\n"]),
        ("done", [["done\r"], "done\r\ndone\r\n"]),
        ("Installed", [["y"], "Installed\r\n"]),
        ("Welcome", [["secrex\x7ft\r"], "Welcome\r\n"]),
        ("done", [["grep done"], "grep done", ["\x03"], "^C\r\ndone\r\n"]),
        ("done", [["\x1b[A"], "\x1b[2;1Hdone\x1b[3;1H"]),
    ],
)
def test_output_is_found_however_it_is_cut(text, steps, size):
    assert finds(text, *steps, size=size)


@pytest.mark.parametrize("size", [1, 3, None])
@pytest.mark.parametrize(
    "steps",
    [
        ["\x1b]0;done\x07\x1b]2;done\x1b\\do\r\nne"],
        [["echo done; read\r"], "$ echo done; read\r\n"],
        [["done"], "done"],
        [["grep done"], "grep done", ["\x03"], "^C\r\n"],
        [["\x1b[200~read\necho done\x1b[201~\r"], "read\r\necho done\r\n"],
    ],
)
def test_echo_and_titles_are_not(steps, size):
    assert not finds("done", *steps, size=size)


@pytest.mark.parametrize(
    "steps",
    [
        [["dx\x7fone\r"], "dx\b \bone\r$ done\r\n"],
        [["\x1b[A\r"], "echo done\r\n"],
        [["ec"], "echo done", ["\r"], "\r\n"],
        [["\x1b[A"], "echo done", ["\x03"], "\r$ echo done^C\r\n"],
    ],
)
def test_what_a_prompt_recalls_or_suggests_is_not_and_what_follows_is(steps):
    assert not finds("done", *steps, at_prompt=True)
    assert finds("done", *steps, "done\r\n", at_prompt=True)


def test_second_echo_of_a_line_typed_ahead_is_not():
    assert not finds("done", [": done\r"], ": done\r\n", "$ : done\r\n")
    assert not finds("done", "$ : done\r\n", before=b"ls\r: done\r")
