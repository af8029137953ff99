from collections import Counter

from hypothesis import assume, given
from hypothesis import strategies as st
from textual.geometry import Region

from tauwatch.widgets import layout
from tauwatch.widgets.layout import Split


@st.composite
def layouts(draw):
    result = "0"
    for number in range(1, draw(st.integers(1, 6))):
        old = draw(st.sampled_from(layout.agents(result)))
        result = layout.replaced(
            result, old, Split(old, str(number), draw(st.booleans()), draw(st.floats(0, 1)))
        )
    return result


@given(layouts(), st.integers(10, 80), st.integers(3, 24))
def test_panes_and_dividers_cover_the_space_exactly_once(tree, width, height):
    space = Region(0, 0, width, height)
    assume(layout.fits(tree, space))
    places, dividers = layout.arrange(tree, space)
    regions = [*places.values(), *(each.line for each in dividers if each.split.side_by_side)]
    covered = Counter((x, y) for region in regions for x in region.column_range for y in region.line_range)
    assert covered == Counter((x, y) for x in range(width) for y in range(height))
    assert all(
        place.width >= layout.LEAST_WIDTH and place.height >= layout.LEAST_HEIGHT for place in places.values()
    )


@given(layouts(), st.sets(st.sampled_from("012345")))
def test_closing_panes_keeps_the_others_in_order(tree, kept):
    left = layout.keeping(tree, kept)
    assert (layout.agents(left) if left else []) == [each for each in layout.agents(tree) if each in kept]


def test_neighbour_is_the_pane_with_the_longest_shared_edge():
    places, _ = layout.arrange(Split("a", Split("b", "c", False, 0.3), True), Region(0, 0, 80, 24))
    moves = [("a", "right"), ("b", "down"), ("c", "left"), ("a", "up")]
    assert [layout.neighbour(places, *move) for move in moves] == ["c", "c", "a", None]
