from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from pancakes_tui.ui.board.cell import COMPASS, Look, paint
from pancakes_tui.ui.widgets.palette import palette_for


@given(
    st.sampled_from([(4, 2), (6, 2), (7, 3), (8, 3), (10, 5), (17, 7)]),
    st.integers(-99, 999),
    st.sets(st.sampled_from(COMPASS)),
    st.sampled_from(["", "🤖"]),
    st.booleans(),
)
def test_a_cell_keeps_its_size_its_value_and_its_glyph(size, value, arrows, glyph, has_cursor):
    look = Look(
        0, False, glyph, value, arrows=tuple(sorted(arrows)), has_cursor=has_cursor, layout="values"
    )
    lines = [
        "".join(segment.text for segment in line)
        for line in paint(look, *size, palette_for("pancakes-dark"))
    ]
    assert [cell_len(line) for line in lines] == [size[0]] * size[1]
    assert str(value) in "".join(lines) and glyph in "".join(lines)
