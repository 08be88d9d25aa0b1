import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.findings.appraisal import Direction, Heterogeneity
from evgrade.graders.studies import analyse
from evgrade.matching.topic.check import WordingCheck, check_wording
from evgrade.matching.topic.opposition import StudyText
from evgrade.scales.sort.rules import assess
from tests.support.invented.records import invented
from tests.support.invented.trials import trial

GOUT = trial(900000001, "colchicine", "gout")


def check(advice, *records, question=None, change=lambda appraisal: appraisal):
    studies = analyse(records, ())
    texts = {s.appraisal.pmid: StudyText(s.publication, s.sentences) for s in studies}
    return check_wording(question, advice, assess(change(s.appraisal) for s in studies), texts)


@pytest.mark.parametrize(
    ("advice", "drug", "condition"),
    [
        ("SSRIs are worth a try.", "sertraline", "premenstrual dysphoria"),
        ("Naproxen comes first.", "an NSAID", "dysmenorrhoea"),
        ("Statins for everyone over fifty.", "rosuvastatin", "raised cholesterol"),
        ("Treat UTIs promptly.", "fosfomycin", "urinary tract infection"),
        ("What to do after a heart attack", "ticagrelor", "myocardial infarction"),
        ("Acetaminophen is an option.", "paracetamol", "sprains"),
        ("Treat anemia and edema.", "velmarin", "anaemia and oedema"),
    ],
)
def test_other_names_for_the_subject_are_on_topic(advice, drug, condition):
    assert check(advice, trial(900000002, drug, condition)).strays == ()
    assert check(advice, trial(900000002, "velmarin", "warts")).strays == (900000002,)


def test_one_deciding_study_on_topic_is_enough():
    assert check("Colchicine relieves gout.", GOUT, trial(900000002, "zinc", "warts")).strays == ()


def test_a_lesser_study_on_topic_is_not_enough_and_is_not_named():
    series = invented(900000003, "case_report", title="Colchicine for gout: a case report.")
    warts = trial(900000002, "zinc", "warts")
    assert check("Colchicine relieves gout.", warts, series).strays == (warts.pmid,)


def test_the_question_can_name_the_subject():
    assert check("Twice a day is enough.", GOUT).strays
    assert not check("Twice a day is enough.", GOUT, question="Colchicine for gout?").strays


@pytest.mark.parametrize("advice", ["Yes.", "It is safe and effective.", "秋水仙碱", " "])
def test_wording_that_names_no_subject_is_let_be(advice):
    assert check(advice, GOUT) == WordingCheck()


@pytest.mark.parametrize(
    ("advice", "found", "opposed"),
    [
        ("Give colchicine for gout.", "benefit", False),
        ("Give colchicine for gout.", "no_difference", True),
        ("Give colchicine for gout.", "harm", True),
        ("Do not give colchicine for gout.", "benefit", True),
        ("Do not give colchicine for gout.", "no_difference", False),
        ("Do not give colchicine for gout.", "harm", False),
        ("The place of colchicine in gout is unclear.", "harm", False),
    ],
)
def test_advice_against_what_was_found(advice, found, opposed):
    assert check(advice, trial(900000002, "colchicine", "gout", found)) == ((), opposed)


@pytest.mark.parametrize("advice", ["Give colchicine for gout.", "Avoid colchicine in gout."])
def test_studies_that_disagree_oppose_nothing(advice):
    assert not check(advice, GOUT, trial(900000002, "colchicine", "gout", "no_difference")).opposed


@pytest.mark.parametrize(
    ("advice", "heterogeneity", "opposed"),
    [
        ("Colchicine may help some patients with gout.", Heterogeneity.INCONSISTENT, False),
        ("Consider colchicine for gout.", Heterogeneity.INCONSISTENT, False),
        ("Colchicine may help some patients with gout.", Heterogeneity.CONSISTENT, True),
        ("Give colchicine for gout.", Heterogeneity.INCONSISTENT, True),
    ],
)
def test_hedged_advice_is_let_be_where_the_trials_conflict(advice, heterogeneity, opposed):
    def pooled(appraisal):
        return appraisal.changed(heterogeneity=heterogeneity)

    useless = trial(900000002, "colchicine", "gout", "no_difference")
    assert check(advice, useless, change=pooled).opposed is opposed


def test_a_study_of_something_else_opposes_nothing():
    useless = [trial(900000002 + n, "zinc", "warts", "no_difference") for n in range(5)]
    assert check("Give colchicine for gout.", GOUT, *useless) == WordingCheck()


def test_a_persons_direction_outranks_the_abstract():
    def corrected(appraisal):
        return appraisal.corrected({"direction": Direction.HARM})

    assert check("Give colchicine for gout.", GOUT, change=corrected).opposed
    assert not check("Avoid colchicine in gout.", GOUT, change=corrected).opposed


@given(st.text(), st.text())
def test_no_wording_is_both_off_topic_and_opposed(question, advice):
    strays, opposed = check(f"Do not use {advice}", GOUT, question=question)
    assert not (strays and opposed)
