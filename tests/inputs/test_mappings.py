"""Items given as Python dictionaries."""

import io
import json
from types import MappingProxyType

import numpy as np
import pytest

from evgrade.domain.errors import InputError
from evgrade.inputs.evidence import items_from_mappings, read_evidence
from evgrade.inputs.files import NamedStream

ONE, TWO = 900000001, 900000002


def test_dictionaries_are_read_as_json_lines_are():
    objects = [
        {"id": "a", "pmids": [ONE, "10.5555/A"], "grade": "b", "ward": {"floor": 2}},
        {"ID": 7, "PMID": f"PMID: {TWO}", "question": "Why?"},
        {"id": "a", "pmids": [TWO]},
    ]
    lines = io.BytesIO("\n".join(map(json.dumps, objects)).encode())
    items = list(items_from_mappings(iter(objects)))
    assert items == list(read_evidence(lines))
    assert [(item.id, len(item.citations)) for item in items] == [("a", 3), ("7", 1)]


@pytest.mark.parametrize("pmids", [(ONE, TWO), np.array([ONE, TWO]), range(ONE, TWO + 1)])
def test_a_programs_own_containers_are_read(pmids):
    (item,) = items_from_mappings([MappingProxyType({"id": np.int64(4), "pmids": pmids})])
    assert (item.id, [one.pmid for one in item.citations]) == ("4", [ONE, TWO])


@pytest.mark.parametrize(
    ("third", "message"),
    [
        ({"id": "c", "pmids": ["oops"]}, "item 3: 'oops' is not a citation"),
        ({"id": "a", "pmids": [TWO], "grade": "C"}, "item 3: .* but 'A' in item 1"),
        ("a text", "item 3: expected an object"),
    ],
)
def test_a_fault_names_its_item(third, message):
    objects = [{"id": "a", "pmids": [ONE], "grade": "A"}, {"id": "b", "pmids": [ONE]}, third]
    with pytest.raises(InputError, match=message):
        list(items_from_mappings(objects))


def test_an_upload_is_named_like_a_file():
    (item,) = read_evidence(NamedStream(io.BytesIO(b"900000001\n"), "my search.txt"))
    assert item.id == "my search"
    with pytest.raises(InputError, match=r"^my\.csv, line 1"):
        list(read_evidence(NamedStream(io.BytesIO(b"a oops"), "my.csv")))


class Missing:
    """As pandas.NA and NaT, which are no numbers and print as these."""

    def __init__(self, shown):
        self.shown = shown

    def __str__(self):
        return self.shown


@pytest.mark.parametrize(
    "blank", [float("nan"), np.float32("nan"), np.datetime64("NaT"), Missing("<NA>")]
)
def test_a_data_frames_missing_value_is_an_empty_cell(blank):
    def read(value):
        row = dict.fromkeys(("recommendation", "question", "grade", "ward"), value)
        return list(items_from_mappings([{"id": "NaT", "pmids": [ONE], **row}]))

    assert read(blank) == read(None)
    assert read(blank)[0].id == "NaT"
