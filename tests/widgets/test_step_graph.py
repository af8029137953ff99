from tauwatch.protocol.results.automations import StepView
from tauwatch.widgets.step_graph import draw


def drawn(**needs):
    steps = {
        path: StepView(kind="shell", needs=tuple(each.split()), parent=path[0] if len(path) > 1 else None)
        for path, each in needs.items()
    }
    return [drawing + path for path, drawing in draw(steps)]


def test_branches_part_and_join_and_inner_steps_are_indented():
    assert drawn(a="", b="a", b1="", b2="b1", c="a", d="b c") == [
        "○   a",
        "├─○ b",
        "│ │ ○ b1",
        "│ │ ○ b2",
        "○ │ c",
        "○─╯ d",
    ]


def test_graph_that_is_too_wide_is_a_list():
    assert drawn(**dict.fromkeys("abcdefgh", ""), z=" ".join("abcdefgh"))[-2:] == ["○ h", "○ z"]
