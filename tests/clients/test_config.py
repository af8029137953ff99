import pytest

MINE = '# mine\n[terminal]\nscrollback = 500  # café\n\n[keys]\nbindings = { inbox = "I" }\n'


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_edits_keep_comments_and_leave_only_what_was_changed(box, ending):
    (file := box.home / "dotfile.toml").write_bytes(MINE.replace("\n", ending).encode())
    (box.tauwatch_home / "config.toml").symlink_to(file)
    changes = {
        "terminal.scrollback": ("700", 700),
        "alerts.bell": ("false", False),
        "alerts.command": ("true", "true"),
        "budget.agent": ("2.5", 2.5),
        "git.timeout": ("2m", "2m"),
        "providers.claude.args": ("a 'b c'", ["a", "b c"]),
        'keys.bindings.send one "make test"': ("1", "1"),
    }
    for key, (text, value) in changes.items():
        assert box.report("config", "set", key, text)["value"] == value
    shown = {each["key"]: each["value"] for each in box.report("config", "show", "--changed")}
    assert shown == {key: value for key, (_, value) in changes.items()} | {"keys.bindings.inbox": "I"}
    box.report("config", "set", "terminal.scrollback", "500")
    box.report("config", "set", "alerts.bell", "true")
    for key in list(changes)[2:]:
        box.report("config", "unset", key)
    assert file.read_bytes().decode().rstrip() == MINE.replace("\n", ending).rstrip()
    assert box.run("config", "get", "terminal.scrollback").stdout == "500\n"
    assert box.run("config", "path").stdout == f"{box.tauwatch_home}/config.toml\n"
    assert not box.session_directory.exists()


def test_bad_change_is_refused_with_a_way_forward_and_changes_nothing(box):
    box.configure(MINE)
    for words, hint in {
        ("look.them", "dark"): "Did you mean `look.theme`",
        ("scrollback", "5"): "Did you mean `terminal.scrollback`",
        ("look.theme", "pink"): "Use one of dark, light",
        ("terminal.scrollback", "many"): "must be a whole number, not text",
        ("providers.cladue.args", "x"): "Did you mean `claude`",
        ("agents.default_provider", "codx"): "Did you mean `codex`",
        ("terminal.shell", "bash -l"): "no arguments",
        ("prices.gpt-4.1.input", "-3"): ">= 0",
        ("keys.bindings.git", "I"): "key of both inbox and git",
    }.items():
        done = box.run("config", "set", *words)
        assert done.returncode == 2 and hint in done.stderr
    assert (box.tauwatch_home / "config.toml").read_text() == MINE


def test_wrong_value_can_be_mended_but_a_broken_file_is_left_alone(box):
    box.configure('[look]\ntheme = "pink"')
    assert "line 2" in box.run("config", "set", "alerts.bell", "false").stderr
    assert box.report("config", "set", "look.theme", "dark")["value"] == "dark"
    box.configure("[look")
    assert box.run("config", "set", "look.theme", "dark").returncode == 2
    assert (box.tauwatch_home / "config.toml").read_text() == "[look"


def test_value_that_is_not_a_choice_gets_the_choices(box):
    box.configure('[look]\ntheme = "Lite"\n')
    assert "Use one of: dark, light, mono, terminal." in box.run("config", "show").stderr


def test_comments_stay_with_what_they_are_about(box):
    box.configure(
        "[alerts]\nbell = false # loud\ntitle = false\n\n"
        "# About my keys\n[keys]\nprefix = 'ctrl+a' # like screen\n"
    )
    box.report("config", "set", "alerts.command", "true")
    box.report("config", "unset", "keys.prefix")
    box.report("config", "unset", "alerts.bell")
    expected = '[alerts]\n# loud\ntitle = false\ncommand = "true"\n\n# About my keys\n# like screen\n'
    assert (box.tauwatch_home / "config.toml").read_text() == expected


@pytest.mark.parametrize(("first", "second", "line"), [('["a"]', '"b"', 4), ('"a"', '["b"]', 2)])
def test_fault_in_one_of_two_like_tables_names_its_own_line(box, first, second, line):
    box.configure(f"[providers.claude]\nargs = {first}\n[providers.codex]\nargs = {second}\n")
    assert f"line {line}:" in box.run("config", "show").stderr


def test_price_is_added_one_rate_at_a_time(box):
    for rate, dollars in (("input", "3"), ("output", "15")):
        assert box.run("config", "set", f"prices.my-model-1.5.{rate}", dollars).returncode == 0
    assert box.report("config", "get", "prices.my-model-1.5.input") == 3
    assert box.report("config", "get", "prices.my-model-1.5.output") == 15
