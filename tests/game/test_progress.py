import errno
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from pancakes_tui.game.progress import Progress, Score

FORMAT_1 = """{"format": 1, "theme": "pancakes-light", "level": "cliff",
"scores": {"cliff": {"stars": 2, "unaided": false}}}"""


def test_format_1_opens_and_the_best_score_stays(write):
    write("data/progress.json", FORMAT_1)
    Progress().record("cliff", 1, False)
    assert (Progress().saved.theme, Progress().score("cliff")) == (
        "pancakes-light",
        Score(2, False),
    )


def test_copies_running_at_once_lose_nothing():
    copies = [Progress() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(lambda n: [copies[n].record(f"{n}-{i}", 3, True) for i in range(4)], range(4))
        )
    assert len(Progress().saved.scores) == 16


@pytest.mark.parametrize(
    "damage", [FORMAT_1[:40], "[]", '{"format": 1, "scores": 3}', b"\xff\x00\xfe"]
)
def test_a_damaged_file_is_set_aside(write, damage):
    path = write("data/progress.json", damage)
    before = path.read_bytes()
    Progress().record("cliff", 3, False)
    assert [aside.read_bytes() for aside in path.parent.glob("*damaged*")] == [before]
    assert json.loads(path.read_text())["scores"]["cliff"]["stars"] == 3


@pytest.mark.parametrize(
    ("name", "content"),
    [("data/progress.json", '{"format": 2, "scores": []}'), ("data", "not a folder")],
)
def test_what_cannot_be_written_is_left_alone_and_play_goes_on(write, name, content):
    path, progress = write(name, content), Progress()
    progress.record("cliff", 3, False)
    assert (path.read_text(), progress.score("cliff").stars, progress.is_kept) == (
        content,
        3,
        False,
    )


@pytest.mark.filterwarnings("ignore:flock")
def test_stars_are_kept_where_the_file_system_has_no_flock(monkeypatch):
    def flock(*arguments):
        tried.append(arguments)
        raise OSError(errno.ENOSYS, "Function not implemented")

    tried = []
    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    Progress().record("cliff", 3, False)
    assert tried
    assert Progress().score("cliff").stars == 3
