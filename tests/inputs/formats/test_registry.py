"""Adding an input format."""

import gzip

import pytest

from evgrade.domain.errors import InputError
from evgrade.inputs.entry import Entry
from evgrade.inputs.formats import registry
from evgrade.inputs.formats.base import Format


def arrow_entries(content, purpose):
    for line, text in enumerate(content.lines(), 1):
        cited, _, item_id = text.partition("->")
        yield Entry(line, item_id.strip(), cited)


ARROWS = Format("arrows", lambda content: "->" in content.opening, arrow_entries)


def test_a_new_format_needs_only_its_line_in_the_registry(cited, monkeypatch):
    text = "900000001 -> a\n900000002 -> b\nPMID: 900000003 -> a\n"
    with pytest.raises(InputError):
        cited(text)
    monkeypatch.setattr(registry, "FORMATS", [ARROWS, *registry.FORMATS])
    assert cited(gzip.compress(text.encode("utf-16"))) == {
        "a": [900000001, 900000003],
        "b": [900000002],
    }
    with pytest.raises(InputError, match="line 2: 'oops' is not a citation"):
        cited("900000001 -> a\noops -> b\n")
