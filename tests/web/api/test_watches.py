"""From a watch to a changed grade, through the API."""

from evgrade.web.api.schemas import watches
from tests.support.api import answer, everything, item, refusal
from tests.support.commands import write
from tests.support.watching import ANOTHER_CASE, CITED, TRIAL


def test_news_is_paged_while_it_is_decided_and_accepting_regrades(cli, site):
    cli.store(CITED)
    cli("grade", write("items.csv", f"id,pmids\ngout,{CITED.pmid}\n"), "--offline")
    api = site.api("editor", "Ann")
    watch = answer(api.post("watches", json={"collection": "items", "item": "gout"}))
    assert everything(api, "watches", "watches") == [watch]
    cli.store(TRIAL, ANOTHER_CASE)
    cli("watch", "run", "--offline")
    (alert,) = everything(api, "news", "news", alerts=True)
    assert (alert["pmid"], alert["grade"]) == (TRIAL.pmid, "C")
    assert set(alert) >= set(watches.NewStudy.model_fields)

    def decide(study, how):
        address = f"items/{alert['item_id']}/studies/{study['pmid']}/{how}"
        return api.post(address, json={"seen": study["seen"], "why": "Read it"})

    first = answer(api.get("news?limit=1"))
    answer(decide(first["news"][0], "dismiss"))
    (second,) = answer(api.get("news", params={"cursor": first["next"]}))["news"]
    answer(decide(second, "dismiss"))
    assert "dismissed by Ann" in refusal(decide(alert, "accept"), 409)

    decided = {each["pmid"]: each for each in everything(api, "news", "news", all=True)}
    accepted = answer(decide(decided[TRIAL.pmid], "accept"))
    assert accepted["grade"] == alert["grade_if_added"] == item(api, "gout")["grade"] != "C"
    answer(api.delete(f"watches/{watch['id']}"))
    assert cli.rows("watch", "list") == []
