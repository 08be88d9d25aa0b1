"""Reading items, deciding and correcting through the API."""

import pytest

from evgrade.services.review import two_reviewers
from tests.support.api import answer, decide, everything, item, refusal
from tests.support.commands import write


def test_items_are_listed_in_pages_and_found_by_their_own_id(cli, example, site):
    api = site.api("viewer")
    listed = everything(api, "items", "items", limit=2)
    assert [(e["id"], e["grade"]) for e in listed] == [(e["id"], e["grade"]) for e in example]
    doubtful = everything(api, "items", "items", needs_review=True, order="doubt", limit=1)
    assert [each["id"] for each in doubtful] == [row["id"] for row in cli.rows("review")]
    stroke = item(api)
    assert stroke == answer(api.get(f"items/{stroke['item_id']}"))
    assert stroke.items() >= next(each for each in example if each["id"] == "stroke").items()

    cli("submit", write("é & co.csv", "id,pmids\nstroke,900000101\n"), "--offline")
    assert "several collections" in refusal(api.get("items/lookup?id=stroke"), 422)
    waiting = answer(api.get("items/lookup", params={"id": "stroke", "collection": "é & co"}))
    assert (waiting["status"], waiting["grade"]) == ("pending", None)
    mixes = {each["name"]: each for each in everything(api, "collections", "collections", limit=1)}
    assert sum(mixes["evidence"]["grades"].values()) == len(example)
    assert mixes["é & co"]["pending"] == 1


@pytest.mark.usefixtures("example")
def test_a_decision_is_the_token_owners_and_a_stale_one_is_refused(cli, site):
    ann, bo = site.api("reviewer", "Ann"), site.api("reviewer", "Bo")
    seen = item(ann)
    ruling = answer(decide(ann, seen, "C", "Surrogates only"))
    assert (ruling["outcome"], ruling["item"]["grade"]) == ("recorded", "C")
    assert "labelled C by Ann (Surrogates only)" in refusal(decide(bo, seen, "A"), 409)
    assert refusal(decide(bo, seen | {"seen": "v1"}, "A"), 422)
    assert refusal(decide(bo, item(bo), "A", "a\0"), 422)
    assert refusal(bo.post(f"items/{seen['item_id']}/labels", data={"grade": "A"}), 415)
    answer(decide(bo, item(bo), "B"))
    assert refusal(ann.post(f"items/{seen['item_id']}/undo"), 409)
    labels = everything(ann, f"items/{seen['item_id']}/labels", "labels", limit=1)
    assert [(e["by"], e["grade"], e["stands"]) for e in labels] == [
        ("Ann", "C", False),
        ("Bo", "B", True),
    ]
    assert answer(bo.post(f"items/{seen['item_id']}/undo"))["labelled_by"] == "Ann"
    assert {row["id"]: row["human_grade"] for row in cli.rows("results", 1)}["stroke"] == "C"


@pytest.mark.usefixtures("example")
def test_two_reviewers_decide_alone_and_only_an_editor_settles(site):
    with site.workspace.transaction() as connection:
        two_reviewers.set_two_reviewers(connection, "evidence", True)
    ann, bo, editor = site.api("reviewer", "Ann"), site.api("reviewer", "Bo"), site.api("editor")
    seen = item(bo)
    first = answer(decide(ann, seen, "C"))
    assert (first["outcome"], first["item"]["own_decision"]["grade"]) == ("held", "C")
    assert item(bo)["own_decision"] is None
    second = answer(decide(bo, seen, "B"))
    assert second["item"]["disputed"]
    assert "Ann decided C" in second["remarks"][0]
    assert "an editor" in refusal(decide(bo, item(bo), "B"), 409)
    settled = answer(decide(editor, item(editor), "B"))["item"]
    assert (settled["grade"], settled["disputed"]) == ("B", False)
    overall, pair = answer(bo.get("agreement?collection=evidence"))["agreement"]
    assert (overall["items"], overall["agreed"], pair["reviewers"]) == (1, 0, ["Ann", "Bo"])


@pytest.mark.usefixtures("example")
def test_a_correction_regrades_and_is_not_overwritten_unseen(cli, site):
    api = site.api("reviewer", "Ann")
    (single,) = cli.rows("grade", pmid := 900000101, "--offline")
    address = f"studies/{pmid}"
    study = answer(api.get(address))
    seen = study["seen"]
    assert study.items() >= cli.rows("show", pmid)[0].items()

    assert "not in its place" not in refusal(api.get("studies/990000009"), 404)

    finding = f"{address}/findings/excluded"
    done = answer(api.put(finding, json={"value": True, "seen": seen, "why": "Another question"}))
    assert (done["level_before"], done["level"]) == (study["level"], None)
    assert {e["id"]: e["after"] for e in done["regraded"]}[single["id"]] is None
    assert "Ann" in refusal(api.put(finding, json={"value": False, "seen": seen}), 409)
    assert refusal(api.put(f"{address}/findings/level", json={"value": 7, "seen": seen}), 422)
    answer(api.put(f"{address}/findings/sample_size", json={"value": None, "seen": seen}))
    listed = everything(api, "findings", "findings", limit=1)
    assert [(e["name"], e["by"]) for e in listed] == [("excluded", "Ann"), ("sample_size", "Ann")]

    answer(api.delete(finding, params={"seen": answer(api.get(address))["seen"]}))
    assert item(api, single["id"])["status"] == "graded"


@pytest.mark.usefixtures("example")
def test_suggestions_are_those_of_the_command(cli, site, entrez):
    api = site.api("viewer")
    found = answer(api.get(f"items/{item(api)['item_id']}/suggestions?limit=5"))["suggestions"]
    assert len(found) == 5
    assert found == cli.rows("suggest", "stroke", "--offline", "--limit", 5)
