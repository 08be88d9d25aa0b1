import pytest

from evgrade.groups import Groups
from evgrade.matching.topic import StudyTerms, find_strays
from tests.support.invented.trials import trial


def on_topic(advice, drug, condition, question=None):
    rows = (studies := StudyTerms()).add([trial(900000001, drug, condition)])
    return not find_strays([(question, advice)], studies, rows, Groups.of([rows]))[0]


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
    assert on_topic(advice, drug, condition)
    assert not on_topic(advice, "velmarin", "warts")


def test_the_question_can_name_the_subject():
    assert not on_topic("Twice a day is enough.", "colchicine", "gout")
    assert on_topic("Twice a day is enough.", "colchicine", "gout", "Colchicine for gout?")


@pytest.mark.parametrize("advice", ["Yes.", "It is safe and effective.", "秋水仙碱", " "])
def test_wording_that_names_no_subject_makes_no_study_a_stray(advice):
    assert on_topic(advice, "velmarin", "warts")
