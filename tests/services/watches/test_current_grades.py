"""What news and suggestions promise is what accepting gives, from all of the item's evidence."""

import evgrade
from tests.support.commands import write
from tests.support.invented.records import invented
from tests.support.processes import until
from tests.support.watching import ANOTHER_CASE, CITED, TRIAL
from tests.support.web import Site


def test_accepting_while_a_draft_is_being_fetched_grades_all_of_the_evidence(
    watched, entrez, service
):
    entrez.put(late := invented(900_000_003, "cohort"))
    watched.store(TRIAL)
    watched("submit", write("items.csv", f"id,pmids\ngout,{CITED.pmid} {late.pmid}\n"))
    said = watched("watch", "accept", "gout", TRIAL.pmid, "--by", "Ann").err
    assert watched.sql("SELECT status FROM reporting.current_grades") == [("pending",)]
    assert "still being fetched" in said
    service.worker()
    cited = until(lambda: watched.sql("SELECT pmid, status FROM reporting.item_publications"))
    assert sorted(cited) == [(each.pmid, "used") for each in (CITED, late, TRIAL)]


def test_after_a_promotion_news_and_suggestions_give_the_active_models_grades(watched):
    watched.store(TRIAL)
    watched("watch", "run", "--offline")
    (before,) = watched.rows("watch", "news")
    watched("models", "promote", "sort-rules")
    with Site() as site:
        (news,) = site.api("viewer").get("news").json()["news"]
    (suggested,) = evgrade.suggest("gout", offline=True)
    accepted = evgrade.decide_study("gout", TRIAL.pmid, accept=True, by="Ann")
    assert before["grade_if_added"] != accepted["grade"]
    assert news["grade_if_added"] == suggested["grade_if_added"] == accepted["grade"]
    assert not news["outdated"]


def test_a_suggestion_is_compared_with_the_same_models_grade(cli):
    cli.store(CITED, TRIAL, ANOTHER_CASE)
    items = write("items.csv", f"id,pmids\ngout,{CITED.pmid} {TRIAL.pmid}\n")
    (stored,) = cli.rows("grade", items, "--offline")
    assert stored["grade"] != stored["rules_grade"]
    cli("models", "promote", "sort-rules")
    with Site() as site:
        page = site.client("viewer").get("/items/1/suggestions").text
    (suggested,) = evgrade.suggest("gout", offline=True)
    assert f"would stay {suggested['grade_if_added']}" in page  # a case report adds nothing
    assert suggested["grade"] == suggested["grade_if_added"] != stored["grade"]
    said = cli("watch", "accept", "gout", ANOTHER_CASE.pmid, "--by", "Ann").err
    assert f"goes from {stored['grade']} to {suggested['grade']}" in said
