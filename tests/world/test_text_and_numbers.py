import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pancakes_tui import PancakesError
from pancakes_tui.formats.cells import Coder
from pancakes_tui.formats.files import decoded
from pancakes_tui.formats.numerals import parse_number, rounding_of

SIGNS = "↑→↓←🧱🥞🍄∞−½Ω≈é状.#SP ,\n"


@given(st.text(SIGNS) | st.text(st.characters(categories="LNPS")))
def test_unicode_is_never_taken_for_another_encoding(text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert decoded(text.encode(encoding)) == text


@pytest.mark.parametrize("name", ["café", "größe", "€5", "l’été", "a–b"])
def test_what_windows_saves(name):
    text = f"state;v\n{name};1,5\n"
    assert decoded(text.encode("cp1252")) == text


def test_an_accent_at_the_end_of_a_large_file():
    text = "s1,north,s2,0.8,-1\n" * 600_000 + "x" * 9 + "é\n"
    assert decoded(text.encode("cp1252")) == decoded(text.encode()) == text


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1 1/2", 1.5),
        ("-2 3/4", -2.75),
        ("1½", 1.5),
        ("¼", 0.25),
        ("1 / 4", 0.25),
        ("10 000", 10_000),
        ("1\u202f000,5", 1000.5),
        ("1'000", 1000),
        ("1,000.5", 1000.5),
        ("− 3", -3),
        ("50 %", 0.5),
    ],
)
def test_numbers(cell, value):
    assert parse_number(cell, set()) == value


@pytest.mark.parametrize("cell", ["1 2", "1 0.5", "10²", "1/2/3", "1/0", "2-Jan", "1,000", "(5)"])
def test_what_is_not_one_number(cell):
    with pytest.raises(PancakesError):
        parse_number(cell, set())


@pytest.mark.parametrize(
    ("cells", "rounding"),
    [
        ("0. 0.5184 0.7848 1. -1.", 5e-5),
        ("0.72 0.8 0.5184", 5e-5),
        ("0.64 0.74 0.85 0.57 0.475", 5e-3),
        ("4 -3", 0.5),
        ("4.00 3.00", 5e-3),
        ("4.0 3.125", 5e-4),
        ("12.3 1.23 0.0123", 0.05),
        ("6.89e-02 1.23e+01", 0.05),
        ("64% 7%", 5e-3),
        ("1/3 2/3", 0),
    ],
)
def test_the_rounding_of_a_table(cells, rounding):
    assert rounding_of(cells.split()) == pytest.approx(rounding)


def test_equal_texts_get_one_code_however_far_apart():
    coder, batches = Coder(), [["b", "a", "c"], ["d", "a", ""], [], ["b"], ["d", "d", "d"]]
    cells = coder.cells(np.concatenate([coder.codes(batch) for batch in batches]))
    assert cells.tolist() == ["b", "a", "c", "d", "a", "", "b", "d", "d", "d"]
    assert cells.distinct() == ["b", "a", "c", "d", ""]
    assert cells[3:].distinct() == ["d", "a", "", "b"]
    assert np.flatnonzero(~cells.filled).tolist() == [5]
