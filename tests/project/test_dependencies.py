import re
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.shared import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
LINES = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
PINS = [line for line in LINES if not line.startswith("#")]


def requirements(*extras):
    optional = (text for extra in extras for text in PROJECT["optional-dependencies"][extra])
    return [Requirement(text) for text in (*PROJECT["dependencies"], *optional)]


def test_constraints_are_plain_versions_that_any_index_can_serve():
    assert [pin for pin in PINS if not re.fullmatch(r"[\w.-]+==[\w.]+", pin)] == []


def test_every_dependency_has_a_tested_version_within_its_bounds():
    tested = {canonicalize_name(pin.partition("==")[0]): pin.partition("==")[2] for pin in PINS}
    for requirement in requirements(*PROJECT["optional-dependencies"]):
        version = tested.get(canonicalize_name(requirement.name))
        assert version, f"constraints.txt lacks {requirement.name}"
        assert version in requirement.specifier, requirement


def test_what_users_install_has_a_lower_bound():
    for requirement in requirements(*(set(PROJECT["optional-dependencies"]) - {"dev"})):
        assert ">=" in str(requirement.specifier), requirement
