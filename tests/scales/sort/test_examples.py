"""The four examples of the SORT paper, by recipe `sort-rules` from invented, untagged abstracts."""

from evgrade.graders.base import Example, TrainingOptions
from evgrade.graders.explanations import grade_items
from evgrade.graders.registry import get_recipe
from evgrade.graders.studies import analyse
from evgrade.graders.study_table import prepare_studies
from tests.readers.builtin.abstracts import record


def graded(*publications):
    studies = analyse(publications, ())
    example = Example("item", tuple(studies), grade=1, group="item")
    rules = get_recipe("sort-rules").fit([example], TrainingOptions())
    (found,) = grade_items(rules, [(prepare_studies(rules, studies, {}))])
    return found.grade, found.reason


def test_one_large_good_trial_against_outweighs_observational_studies_for():
    cohorts = [
        record(
            "Velvitamin use and heart attacks: a prospective cohort study",
            pmid=900000001 + number,
            methods=f"We followed a cohort of {4000 + number} women for 10 years.",
            results="Users had fewer myocardial infarctions (relative risk 0.7).",
            conclusions="Velvitamin use was associated with a reduced risk of death.",
        )
        for number in range(3)
    ]
    large_trial = record(
        "Velvitamin to prevent heart attacks: a randomised controlled trial",
        pmid=900000010,
        methods="We randomly assigned 9,540 adults to velvitamin or placebo in a double-blind "
        "trial with concealed allocation. The primary outcome was death or myocardial infarction. "
        "Analysis was by intention to treat.",
        results="The primary outcome occurred in 16% of each group (P = 0.8).",
        conclusions="Velvitamin did not reduce the risk of death or myocardial infarction.",
    )
    assert graded(*cohorts)[0] == "B"
    grade, reason = graded(*cohorts, large_trial)
    assert grade == "A"
    assert "(RCT, 9,540 participants) states: “Velvitamin did not reduce" in reason


def test_a_cochrane_review_of_agreeing_but_poor_trials_is_b():
    def cochrane(quality):
        return record(
            "Tarnoline for hay fever",
            fields={"journal_id": "100909747", "journal": "Cochrane Database Syst Rev"},
            methods="We searched MEDLINE and EMBASE for randomised controlled trials.",
            results="Seven trials with 840 participants were included. The results were "
            f"consistent across trials. The trials were of {quality} methodological quality.",
            conclusions="Tarnoline improves the symptoms of hay fever.",
        )

    assert graded(cochrane("high"))[0] == "A"
    grade, reason = graded(cochrane("poor"))
    assert grade == "B"
    assert "Cochrane review of 7 RCTs, 840 participants" in reason
    assert "reports weaknesses in its evidence" in reason


def test_a_meta_analysis_of_good_trials_that_conflict_is_b():
    def meta_analysis(results):
        return record(
            "Corvalide and survival: a meta-analysis of randomized trials",
            methods="We searched MEDLINE for randomized controlled trials that reported mortality.",
            results=f"Nine high-quality trials with 5,200 patients were included. {results}",
            conclusions="Corvalide may reduce mortality.",
        )

    assert graded(meta_analysis("All nine trials found a benefit."))[0] == "A"
    for results in (
        "Five trials found a benefit, two found no effect and two found harm.",
        "There was substantial heterogeneity between the trials.",
    ):
        grade, reason = graded(meta_analysis(results))
        assert grade == "B"
        assert "reports variation between its studies" in reason


def test_better_lung_function_without_data_on_symptoms_is_c():
    grade, reason = graded(
        record(
            "Pulmarine in asthma: a randomized, double-blind trial",
            methods="We randomly assigned 1,200 adults with asthma to pulmarine or placebo.",
            results="FEV1 and peak flow rose more with pulmarine (P < 0.01). "
            "Symptoms were not assessed.",
            conclusions="Pulmarine improves lung function.",
        )
    )
    assert grade == "C"
    assert "disease-oriented" in reason
