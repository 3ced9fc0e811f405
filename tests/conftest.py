import json
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from pancakes_tui import cli

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=120,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Compiled kernels go to a cache that the workers share, never to the user's own."""
    home = tmp_path_factory.getbasetemp()
    home = home.parent if home.name.startswith("popen-") else home
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PANCAKES_TUI_CACHE", str(home / "cache"))
        patch.setenv("MPLCONFIGDIR", str(home / "matplotlib"))
        patch.delenv("NO_COLOR", raising=False)
        yield


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("PANCAKES_TUI_DATA", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def run(capsys):
    """Runs a command line, given as one string of words and any further arguments."""

    def command(words, *more):
        status = cli.run([*words.split(), *map(str, more)])
        return Ran(status, *capsys.readouterr())

    return command


@pytest.fixture
def write(tmp_path):
    def file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return file
