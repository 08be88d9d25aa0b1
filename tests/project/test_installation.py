"""What `make` asks the system's package manager for, with stand-ins that only note the request."""

import shutil
import subprocess
import sys

import pytest

from evgrade.domain.errors import EvgradeError
from evgrade.runtime.postgres_programs import find_client
from tests.support.shared import ROOT

# A Python that cannot make a virtual environment, and gives itself out as the version VERSION.
PYTHON = f"""case $2 in *ensurepip*) exit 1 ;; esac
exec {sys.executable} -c "import sys; sys.version_info = ($VERSION); $2"
"""


@pytest.fixture
def require(tmp_path):
    def run(manager, name, version="3, 12"):
        scripts = {manager: 'echo "$@"', "id": "echo 0", "python3": PYTHON}
        for program, script in scripts.items():
            (tmp_path / program).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / program).chmod(0o755)
        (tmp_path / "env").symlink_to(shutil.which("env"))
        environment = {"PATH": str(tmp_path), "VERSION": version}
        command = [ROOT / "scripts/require", name]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run


def test_debian_gets_the_venv_package_of_the_chosen_python(require):
    assert require("apt-get", "python").stdout.split()[-1] == "python3.12-venv"


@pytest.mark.skipif(sys.platform == "darwin", reason="Chrome may be installed")
def test_homebrew_gets_chrome_since_it_has_no_chromium(require):
    assert require("brew", "chromium").stdout == "install google-chrome\n"


@pytest.mark.parametrize("version", ["3, 10, 9", "3, 15, 0"])
def test_a_python_outside_the_bounds_is_refused_before_anything_is_installed(require, version):
    refused = require("apt-get", "python", version)
    assert (refused.returncode, refused.stdout) == (1, "") and "3.11" in refused.stderr


def test_the_advice_names_a_client_as_new_as_the_server():
    with pytest.raises(EvgradeError, match=r"postgresql-client-99`.*postgresql@99`"):
        find_client("pg_dump", 99)
