"""The declared versions admit what people's machines can have."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
INTEL_MAC = {"sys_platform": "darwin", "platform_machine": "x86_64"}
COLAB = {"sys_platform": "linux", "platform_machine": "x86_64"}


@pytest.mark.parametrize(
    ("machine", "version", "is_allowed"),
    [(INTEL_MAC, "0.62.1", True), (INTEL_MAC, "0.63", False), (COLAB, "0.61.2", True)],
)
def test_numba_is_held_to_versions_that_a_machine_can_have(machine, version, is_allowed):
    needs = map(Requirement, PROJECT["project"]["dependencies"])
    here = [need for need in needs if not need.marker or need.marker.evaluate(machine)]
    assert all(version in need.specifier for need in here if need.name == "numba") == is_allowed
