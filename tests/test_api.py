from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import evgrade
from tests.support.commands import write
from tests.support.invented.evidence import FIRST, records
from tests.support.invented.records import to_xml


def test_scripts_grade_dictionaries_label_them_and_query_with_parameters(cli):
    cli.store(*records(2))
    items = [{"id": "it's", "pmids": [FIRST], "grade": "A"}, {"id": "b", "pmids": [FIRST + 1]}]
    results = evgrade.grade(iter(items), offline=True, collection="mine")
    assert results == cli.rows("results", 1)
    assert (results[0]["claimed_grade"], type(results[0]["status"])) == ("A", str)

    assert evgrade.set_label("it's", "c", by="the desk") is None
    assert evgrade.set_label("it's", "B") == "C"
    human = "SELECT human_grade FROM reporting.current_grades WHERE item_id = %(id)s"
    assert evgrade.query(human, {"id": "it's"}) == [{"human_grade": "B"}]
    assert evgrade.withdraw_label("it's") == "B"
    assert evgrade.query("SELECT %s::text AS a", ["'; --"]) == [{"a": "'; --"}]
    assert evgrade.query("SELECT '5%' AS a") == [{"a": "5%"}]


def test_errors_have_their_kind_and_advise_in_pythons_terms(cli):
    evgrade.grade({"id": "a", "pmids": [FIRST]}, offline=True, collection="one")
    evgrade.grade({"id": "a", "pmids": [FIRST]}, offline=True, collection="two")
    with pytest.raises(evgrade.InputError, match="collection="):
        evgrade.set_label("a", "A")
    with pytest.raises(evgrade.Conflict):
        evgrade.withdraw_label("a", collection="one")
    with pytest.raises(evgrade.NotFound, match=r"reporting\.jobs"):
        evgrade.wait(99)
    with pytest.raises(evgrade.InputError, match="item 2"):
        evgrade.grade([{"id": "a", "pmids": [FIRST]}, {"id": "b", "pmids": [1], "grade": "Z"}])
    for parameters in ([], {"a": 1}, 7):
        with pytest.raises(evgrade.InputError):
            evgrade.query("SELECT %s, %s", parameters or [1])


def test_arguments_may_be_as_a_notebook_has_them(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("cited.xml").write_bytes(to_xml(records(1)))
    write("items.txt", f"7 {FIRST}")
    assert evgrade.import_records(["~/cited.xml"])["new"] == 1
    assert evgrade.grade(np.int64(FIRST), records=None, offline=True)[0]["grade"]
    for path in ("~/items.txt", Path("~/items.txt")):
        evgrade.grade(path, offline=True, collection=2024)
    evgrade.set_label(np.int64(7), "C", collection=2024, by=12, why=float("nan"))
    (result,) = evgrade.results(np.int64(2))
    assert (result["grade"], result["labelled_by"], result["why"]) == ("C", "12", None)
    evgrade.report("2", "~/report.html")
    assert Path("report.html").exists()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: evgrade.grade(b"items.txt", offline=True), "not bytes"),
        (lambda: evgrade.grade(None, offline=True), "not NoneType"),
        (lambda: evgrade.grade(SimpleNamespace(columns=["id"]), offline=True), "to_dict"),
        (lambda: evgrade.grade([[1, 2], [3]], offline=True), "a dictionary for each"),
        (lambda: evgrade.grade([1], records=7, offline=True), "not a file's path"),
        (lambda: evgrade.wait(None), "not a job's id"),
        (lambda: list(evgrade.results("latest")), "not a job's id"),
        (lambda: evgrade.report({"id": 1}, "report.html"), "not a job's id"),
        (lambda: evgrade.set_label("a", "A", why="a\0b"), "NUL"),
    ],
)
def test_a_wrong_argument_is_named_before_anything_is_done(call, cause, monkeypatch):
    monkeypatch.setattr("evgrade.services.workspace.open_workspace", None)
    with pytest.raises(evgrade.InputError, match=cause):
        call()
