import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given

from pancakes_tui import PancakesError, load_level
from pancakes_tui.formats.answers.arrow_grid import cells_with_choice
from pancakes_tui.formats.answers.reading import parse_answer
from pancakes_tui.formats.files import write_atomically
from pancakes_tui.formats.levels.loading import open_level, shipped_levels
from pancakes_tui.formats.levels.parsing import parse_level
from pancakes_tui.formats.levels.saving import level_text
from pancakes_tui.game.edit.document import Document
from pancakes_tui.game.edit.painting import Painting
from pancakes_tui.world.grid_level import GridLevel
from pancakes_tui.world.tiles import Slip, Tile
from tests.making import level, levels

CLEAN = 'gamma = 0.5\nmap = """\n. # P\nS . M\n"""\n'
SP = 'map = "SP"\n'


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n\t  ").replace("P", "P  "),
        CLEAN.lower(),
        CLEAN.replace("gamma", "Gamma"),
        CLEAN.replace("#", "🧱\ufe0f")
        .replace("P", "🥞\ufe0f")
        .replace("S", "🤖")
        .replace("M", "🍄"),
    ],
)
def test_files_as_people_save_them(write, text):
    assert load_level(write("x.toml", text)) == GridLevel(name="x", gamma=0.5, map=(".#P", "S.M"))


def test_a_text_file_is_a_bare_map(write):
    assert load_level(write("Mine.TXT", "S.P\n")) == GridLevel(name="Mine", map=("S.P",))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('map = """\nS . P\n. .\n"""', "line 3, map row 2: 2 cells, but the first row has 3"),
        ('map = "S?P"', "line 1, map row 1: column 2: unknown tile '?'"),
        ('map = "..P"', "there is no start"),
        ('map = ""', "map: it is empty"),
        ("gamma = 1", "needs its map"),
        ("map = ", "not valid TOML"),
        (SP + "gama = 1", "unknown key 'gama'; did you mean 'gamma'?"),
        (SP + "[tiles.P]\nrewrd = 1", "tiles.P: unknown key 'rewrd'; did you mean 'reward'?"),
        (SP + "gamma = 1.5", "gamma: must be from 0 to 1, not 1.5"),
        (SP + "gamma = nan", "gamma: must be from 0 to 1, not nan"),
        (SP + 'gamma = "high"', "gamma: expected a number, got text in quotes"),
        (SP + "horizon = 0", "horizon: must be at least 1"),
        (SP + "horizon = 99999999", "limit of 50,000,000"),
        (SP + "step_reward = inf", "step_reward: must be from"),
        (SP + "slip = { left = 0.6, right = 0.5 }", "slip: the probabilities sum to 1.1"),
        (SP + "slip = 0.2", "slip: must be a table"),
        (SP + 'actions = ["nort"]', "did you mean 'north'?"),
        (SP + 'origin = "top-lft"', "did you mean 'top-left'?"),
        (SP + "fences = [[0, 5]]", "fences: [0, 5] are not two cells that share a side"),
        (SP + "format = 2", "format: 2 is newer"),
        (SP + 'name = "\\u001b[2J"', "name: holds the control character"),
        (SP + "[tiles.S]\nterminal = true", "tiles.S: a start cannot be terminal"),
        (SP + "[tiles.P]\nwind = [101, 0]", "tiles.P: wind: must be from -100 to 100"),
        (SP + "[tiles.ab]", "a tile is one character"),
        ('map = "SgP"\n[tiles.g]\ngoto = "P"', "the target 'P' cannot be terminal"),
        ('map = "SgS"\n[tiles.g]\ngoto = "S"', "on the map once, not 2 times"),
        ('map = "SDP"\n[tiles.D]\nneeds = "D"', "cannot name itself"),
        ('map = "SDP"\n[tiles.D]\nneeds = "k"\n[tiles.k]\nonce = true', "'k' is not on the map"),
        (f'map = "S{"k" * 70}"\n[tiles.k]\nonce = true', "limit of 2,097,152 states"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        pytest.param(b" " * (2**26 + 1), "limit of 64 MiB", id="huge"),
    ],
)
def test_a_bad_file_gets_one_message(run, write, content, message):
    write("bad.toml", content)
    status, out, err = run("solve bad.toml")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("pancakes-tui: bad.toml: ")
    assert message in err


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nowhere.toml", "nowhere.toml: no such file"),
        (".", "a folder"),
        ("clif", "did you mean 'cliff'?"),
    ],
)
def test_a_level_that_is_not_there(name, message):
    with pytest.raises(PancakesError, match=message):
        load_level(name)


@given(levels())
def test_any_level_survives_saving(level):
    assert parse_level(level_text(level)) == level


GRIDS = [path for path in shipped_levels().values() if "transitions" not in path.read_text("utf-8")]


@pytest.mark.parametrize("path", GRIDS, ids=lambda path: path.stem)
def test_load_edit_save_load(path):
    level, _, text = open_level(path)
    assert level_text(level, text, path.stem) == text
    tiles = {
        **level.tiles,
        '"': Tile(name="a [/] b", reward=2.5),
        "M": Tile("m", "🍄", -3, terminal=True),
    }
    rows = tuple(row + '"' for row in level.map)
    edited = replace(
        level, map=rows, tiles=tiles, gamma=0.25, horizon=7, slip=Slip(back=0.5), about='"\n\\'
    )
    saved = level_text(edited, f"# mine\n{text}", path.stem)
    assert parse_level(saved) == edited
    assert saved.startswith("# mine\n")
    assert parse_level(level_text(level, saved)) == level


def test_a_failed_write_leaves_the_old_file_whole(write, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    path = write("old.toml", CLEAN)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(PancakesError, match="no space left"):
        write_atomically(path, "new")
    assert (path.read_text(), list(Path().iterdir())) == (CLEAN, [Path("old.toml")])


@pytest.mark.parametrize("rows", ["#S  #\n#  P#", "  P\nS  ", "S   P", "S. .P\n. ..."])
def test_spaces_are_not_taken_for_nothing_where_they_look_like_floor(write, rows):
    with pytest.raises(PancakesError, match="spaces are not floor"):
        load_level(write("x.txt", rows))


@pytest.mark.parametrize("rows", ["S. .P\n.. ..", "S  .  .  P\n.  .  .  .", "S . . P\n. .. ."])
def test_spaces_may_set_cells_apart_in_any_way(write, rows):
    assert load_level(write("x.txt", rows)).map == ("S..P", "....")


def test_a_map_in_gymnasiums_letters_is_a_frozen_lake(write):
    ours, shipped = load_level(write("x.txt", "SFFF\nFHFH\nFFFH\nHFFG")), load_level("frozen-lake")
    assert (ours.mdp().matrix != shipped.mdp().matrix).nnz == 0
    assert ours.mdp().r.tolist() == shipped.mdp().r.tolist()


@pytest.mark.parametrize(
    "text",
    [
        'tiles.P.reward = 5 # tasty\ntiles.M.reward = -5\nmap = """\nS.P\n#.M\n"""\n',
        'slip.left = 0.1 # tasty\nmap = "S.P"\nslip.right = 0.1\n',
        'map = "S.P" # tasty\ntiles = { P = { reward = 3 } }\n',
        '# tasty\nmap = "SFHG"\n',
        'map = "S.P" # tasty\n[tiles.P]\nreward = 3\n[slip]\nleft = 0.1\n[tiles.M]\nreward = 0\n',
    ],
)
@pytest.mark.parametrize(
    "change",
    [
        lambda level: {"tiles": {**level.tiles, "k": Tile("key", once=True)}},
        lambda level: {"slip": Slip(back=0.2), "step_reward": -1.0, "origin": "bottom-left"},
    ],
)
def test_a_save_reads_back_however_the_file_was_written(write, text, change):
    document = Document.open(path := write("mine.toml", text))
    document.history.do(edited := replace(document.level, **change(document.level)))
    document.save(path)
    assert load_level(path) == edited
    assert "# tasty" in path.read_text()


def test_nothing_is_written_that_would_not_read_back(write, monkeypatch):
    document = Document.open(path := write("mine.toml", 'map = "S.P"'))
    monkeypatch.setattr("pancakes_tui.formats.levels.saving.level_text", lambda *_: 'map = "SP"')
    with pytest.raises(PancakesError, match="would not read back"):
        document.save(path)
    assert path.read_text() == 'map = "S.P"'


@given(levels())
def test_a_painted_policy_reads_back(level):
    painting = Painting.random(level, np.random.default_rng(0), 0)
    read = parse_answer(level, painting.text(level)).parts[0].table
    matters = np.resize(cells_with_choice(level), level.n_states)
    assert np.array_equal(read[matters] > 0, painting.arrows(level)[matters])


def test_a_policy_painted_before_an_edit_reads_back():
    exits = Painting(np.array([1, 4, 4]))  # east, then stop on what was a mushroom
    edited = level("S.P", tiles_act="on-exit")
    assert parse_answer(edited, exits.text(edited)).parts[0].table.argmax(axis=1).tolist() == [
        1,
        0,
        4,
    ]
