import pytest

from evgrade.graders.studies import analyse
from evgrade.pubmed.parsing.files import read_publications
from tests.readers.builtin.abstracts import RCT, appraised, record
from tests.support.shared import DATA, needs_shared

# Invented, like all of these tests' records.
TEXTS = {
    "systematic_review": (
        "Veltrazine for migraine",
        "We searched MEDLINE, EMBASE and the Cochrane Library. Two reviewers extracted the data. "
        "Twelve trials met the inclusion criteria and were pooled in a meta-analysis.",
    ),
    "rct": (
        "Veltrazine for migraine",
        "We randomly assigned 240 adults to veltrazine or placebo. Attacks were fewer with "
        "veltrazine than with placebo (P = 0.01).",
    ),
    "nonrandomised_trial": (
        "Veltrazine for migraine",
        "In this non-randomised, open-label trial, 40 patients received veltrazine for 8 weeks. "
        "Attacks were fewer than at baseline (P = 0.01).",
    ),
    "cohort": (
        "Coffee and the risk of gout",
        "We followed a prospective cohort of 8,200 men for 12 years. The hazard ratio was 0.8.",
    ),
    "case_control": (
        "Coffee and the risk of gout",
        "In a case-control study we compared 300 cases with 600 matched controls. "
        "The odds ratio was 0.8.",
    ),
    "cross_sectional": (
        "The prevalence of gout in farmers",
        "In a cross-sectional survey, 1,500 adults were questioned. The prevalence was 4%.",
    ),
    "case_report": (
        "Hiccups after veltrazine",
        "We report a case of a 54-year-old man who presented with hiccups. He recovered.",
    ),
    "guideline": (
        "Clinical practice guideline on the management of gout",
        "An expert panel developed these recommendations by consensus. The task force recommends "
        "that clinicians offer veltrazine.",
    ),
    "narrative_review": (
        "Gout: an update",
        "Gout is a common disease. This review discusses recent advances in its treatment.",
    ),
    "opinion": ("Comment on gout and coffee: a reply", ""),
    "protocol": (
        "Veltrazine for migraine: study protocol for a randomised controlled trial",
        "We will recruit 400 adults. Participants will be randomised to veltrazine or placebo.",
    ),
    "animal": (
        "Veltrazine reduces seizures in rats",
        "Male Wistar rats were injected with veltrazine. The animals had fewer seizures.",
    ),
    "in_vitro": (
        "Veltrazine inhibits apoptosis in cultured cells",
        "HeLa cells were incubated with veltrazine in vitro. Cell viability rose in the cultures.",
    ),
}


def with_text(design, **rest):
    title, abstract = TEXTS[design]
    return appraised(record(title, **rest, **({"": abstract} if abstract else {})))


@pytest.mark.parametrize("design", TEXTS)
def test_the_design_is_read_from_untagged_text(design):
    assert with_text(design).design == design


@pytest.mark.parametrize(
    ("text", "types", "mesh", "design"),
    [
        ("cohort", RCT, (), "cohort"),
        ("narrative_review", ("META-ANALYSIS",), (), "systematic_review"),
        ("narrative_review", ("Consensus Development Conference",), (), "guideline"),
        ("narrative_review", ("Consensus Statement",), (), "guideline"),
        ("rct", RCT, ("Animals",), "animal"),
        ("rct", RCT, ("Animals", "Humans"), "rct"),
        ("systematic_review", ("Review",), (), "systematic_review"),
        ("narrative_review", ("Review",), (), "narrative_review"),
        ("rct", ("Clinical Trial",), (), "rct"),
        ("case_control", ("Observational Study",), (), "case_control"),
        ("rct", (), ("Humans", "Prospective Studies"), "rct"),
        ("protocol", RCT, (), "protocol"),
        ("rct", ("Clinical Trial Protocol",), (), "protocol"),
    ],
)
def test_strong_tags_decide_and_weak_ones_leave_the_choice_to_the_text(text, types, mesh, design):
    found = with_text(text, types=types, fields={"mesh": mesh})
    assert (found.design, found.text_design) == (design, text)


@pytest.mark.parametrize(
    ("title", "abstract", "design"),
    [
        (
            "Zorvane for gout",
            "This was not a randomised trial. Forty-two patients chose zorvane and thirty-eight "
            "chose usual care. Pain fell more with zorvane (P = 0.02).",
            "nonrandomised_trial",
        ),
        (
            "Zorvane for gout: a non-randomized controlled trial",
            "In all, 112 men were allocated by ward to zorvane or usual care. Pain did not differ.",
            "nonrandomised_trial",
        ),
        (
            "Zorvane for gout: an open-label pilot study",
            "Thirty men were randomised to zorvane or usual care. Pain did not differ.",
            "rct",
        ),
        (
            "A weaning protocol for a surgical ward: a randomised trial",
            "We randomised 300 patients to the protocol or usual care. Mortality was lower.",
            "rct",
        ),
        (
            "Zorvane for gout (ZORRO): a randomised controlled trial",
            "A total of 400 patients will be randomised to zorvane or placebo.",
            "protocol",
        ),
        (
            "Zorvane for gout: a protocol of systematic review and meta-analysis",
            "We will search MEDLINE and Embase. Results will be pooled.",
            "protocol",
        ),
        (
            "Zorvane for hiccups: a case series",
            "We describe twelve patients who were given zorvane. Hiccups stopped in nine.",
            "case_report",
        ),
        (
            "Zorvane for lameness",
            "Twenty dogs were randomly assigned to zorvane or placebo in a double-blind trial.",
            "animal",
        ),
        (
            "Dog visits for dementia: a randomised trial",
            "We randomised 120 residents to visits from dogs or usual care. Depression fell.",
            "rct",
        ),
        (
            "Zorvane and stroke: a nested case-control study",
            "We followed a cohort of 90,000 adults for ten years, and 300 had a stroke.",
            "case_control",
        ),
    ],
)
def test_the_authors_own_word_outranks_the_model(title, abstract, design):
    assert appraised(record(title, **{"": abstract})).design == design


def test_a_cochrane_review_is_systematic_whatever_its_tag():
    journal = {"journal": "Cochrane database of systematic reviews (Online)"}
    found = with_text("narrative_review", types=("Review",), fields=journal)
    assert (found.design, found.cochrane) == ("systematic_review", True)


@pytest.mark.parametrize(
    ("title", "types", "cause"),
    [
        ("Veltrazine for migraine", ("Retraction of Publication",), "retraction notice"),
        ("Veltrazine for migraine", ("Retraction Notice",), "retraction notice"),
        ("Veltrazine for migraine", ("Published Erratum",), "erratum"),
        ("Correction to: Veltrazine for migraine", (), "erratum"),
        ("Retraction Note: Veltrazine for migraine", (), "retraction notice"),
        (TEXTS["protocol"][0], (), "protocol"),
        ("Correction of myopia by laser", (), None),
        ("Retraction pockets of the eardrum", (), None),
        ("Erratic sleep in shift workers", (), None),
        ("A rapid protocol for the prevention of migraine", (), None),
    ],
)
def test_only_what_is_clearly_not_evidence_is_excluded(title, types, cause):
    found = appraised(record(title, types=types))
    assert found.excluded == cause
    assert (found.level is None) == bool(cause)


def test_a_trial_with_results_is_no_protocol():
    found = record(
        "A study protocol for a randomised trial, and its first results",
        results="Pain fell with veltrazine (P = 0.01).",
        conclusions="We will follow the patients further.",
    )
    assert appraised(found).excluded is None


@needs_shared
def test_unusual_records_are_appraised_and_their_notices_excluded():
    records = read_publications(DATA / "pubmed" / "odd")
    found = [study.appraisal for study in analyse(records, ())]
    assert {"retraction notice", "erratum"} <= {each.excluded for each in found}
    assert all(each.level in (1, 2, 3) for each in found if not each.excluded)


def test_a_retrospective_study_that_calls_for_a_trial_is_not_one():
    found = appraised(
        record(
            "Effect of veltrazine on the duration of fever",
            design="Retrospective observational study.",
            methods="Sixty volunteers received veltrazine or placebo in earlier trials.",
            conclusion="This requires a randomized, placebo-controlled trial.",
        )
    )
    assert found.design == "cohort"


def test_the_follow_up_of_a_survey_is_a_cohort():
    title, abstract = TEXTS["cross_sectional"]
    abstract = abstract.replace("cross-sectional ", "")
    assert appraised(record(f"{title}: a 20-year follow-up", **{"": abstract})).design == "cohort"


@pytest.mark.parametrize("types", [(), RCT])
@pytest.mark.parametrize(
    "title", ["Tea and falls: a cohort study nested in a trial", "Tea and falls in older adults"]
)
def test_an_observational_analysis_of_a_trials_participants_is_a_cohort(title, types):
    abstract = (
        "In this observational analysis we studied 3,100 participants of a randomised, "
        "double-blind, placebo-controlled trial of zorvane. They reported how much tea they drank. "
        "Tea drinkers had fewer falls and fractures (hazard ratio 0.85)."
    )
    found = appraised(record(title, types=types, **{"": abstract}))
    assert (found.design, found.level) == ("cohort", 2)
