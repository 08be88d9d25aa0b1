import pytest

import evgrade
from tests.support.evidence import FIRST, records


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
