"""Regular expressions mean the same on every Python that evgrade supports."""

import re

from tests.support.shared import ROOT


def test_no_group_is_repeated_possessively():
    """Debian 12's Python 3.11.2 keeps what a failed repeat consumed. Write (?>(?:x)*) instead."""
    found = [
        f"{path.relative_to(ROOT)}:{number}"
        for path in (ROOT / "evgrade").rglob("*.py")
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if re.search(r"(?<!\\)\)(?:[*+?]|\{+[0-9,]+\}+)\+", line)
    ]
    assert found == []
