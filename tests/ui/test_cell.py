from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from pancakes_tui import load_level
from pancakes_tui.formats.levels.loading import shipped_levels
from pancakes_tui.game.scene import Note
from pancakes_tui.ui.board.cells.cell import number_room, paint
from pancakes_tui.ui.board.cells.look import Look
from pancakes_tui.ui.board.sprites import ROBOT, has_sprite, sprite
from pancakes_tui.ui.widgets.palette import palette_for
from pancakes_tui.world.directions import COMPASS


@given(
    st.tuples(st.integers(4, 30), st.integers(2, 14)),
    st.integers(-99, 999),
    st.sets(st.sampled_from(COMPASS)),
    st.sampled_from(["", "🐙"]),
    st.sampled_from(["", "✗"]),
    st.booleans(),
    st.booleans(),
)
def test_a_cell_keeps_its_size_and_all_that_matters(
    size, value, arrows, glyph, mark, has_cursor, is_ascii
):
    assert number_room(*size) >= 3
    look = Look("#202020", glyph, str(value), arrows=tuple(sorted(arrows)), mark=mark)
    look = look._replace(has_cursor=has_cursor, layout="values", strokes=(((1, 0), "trail"),))
    painted = paint(look, size, palette_for("pancakes-dark"), is_ascii)
    lines = ["".join(segment.text for segment in line) for line in painted]
    assert [cell_len(line) for line in lines] == [size[0]] * size[1]
    text = "".join(lines)
    assert str(value) in text and glyph in text and mark in text
    assert bool(arrows) <= any(sign in text for sign in "↑→↓←▴▸▾◂└│┌├┘─┴┐┤┬┼")


@given(st.tuples(st.integers(4, 30), st.integers(1, 14)))
def test_a_note_has_a_short_form_for_narrow_cells(size):
    look = Look("#202020", number="12", note=Note("✗ cost 15", "bad", "✗15"), layout="values")
    painted = paint(look, size, palette_for("pancakes-dark"), False)
    text = "".join(segment.text for line in painted for segment in line)
    assert "✗ cost 15" in text or "✗15" in text


def test_the_robot_and_every_shipped_tile_have_square_sprites():
    tiles = [
        tile for name in shipped_levels() for tile in load_level(name).geometry.legend.values()
    ]
    for glyph in {ROBOT, *(tile.glyph for tile in tiles if tile.glyph and not tile.wall)}:
        assert has_sprite(glyph), glyph
        for size in (8, 12, 24):
            assert [len(row) for row in sprite(glyph, size, False)] == [size] * size


def test_a_wind_sprite_points_the_way_that_it_blows():
    def tip(wind):
        """The side on which the sprite is pointed."""
        rows = sprite("🌀", 8, True, wind)
        sides = {"north": rows[0], "south": rows[-1]}
        sides |= {"west": [row[0] for row in rows], "east": [row[-1] for row in rows]}
        return next(side for side, pixels in sides.items() if pixels[3] and pixels[4])

    assert [*map(tip, [(0, 1), (2, 0), (0, -1), (-1, 0)])] == [*COMPASS]
