from xml.etree import ElementTree

from tests.support.animation import Frame, animated_svg


def test_each_row_is_drawn_once_and_shown_in_its_own_frames():
    one, two = "<text>one</text>", "<text>two</text>"
    picture = animated_svg(10, 2, [Frame([one], 1), Frame([two], 2), Frame([one, two], 1)], still=1)
    ElementTree.fromstring(picture)
    assert picture.count(one) == picture.count(two) == 1
    assert f'<g id="g0" opacity="0">{one}</g>' in picture
    assert f'<g id="g1" opacity="1">{two}</g>' in picture
    assert "@keyframes g0{0.00%{opacity:1}25.00%{opacity:0}75.00%{opacity:1}}" in picture
    assert "@keyframes g1{0.00%{opacity:0}25.00%{opacity:1}}" in picture
