"""The third-party corpora, which are not part of the project."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"

needs_shared = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")
