import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.findings.appraisal import DESIGNS, Appraisal
from evgrade.pubmed.publication import RecordLink
from evgrade.readers.appraised_record import AppraisedRecord
from evgrade.readers.builtin.reader import BuiltinReader
from evgrade.readers.builtin.text.passages import LONGEST_PASSAGE, make_passage
from evgrade.scales.sort.levels import with_level
from evgrade.sentences.tagging import tag_publications
from tests.readers.builtin.abstracts import RCT, REVIEW, appraised, record, review, trial

ENROLLED = "We randomly assigned 200 patients to veltrazine or placebo."


@pytest.mark.parametrize(
    ("methods", "size"),
    [
        ("Two hundred and forty-one adults were randomised.", 241),
        ("Of 900 patients screened, 312 were randomly assigned to veltrazine or placebo.", 312),
        ("We screened 2,412 adults and randomly assigned 305 to it and 301 to placebo.", 606),
        ("We screened 1,800 women and enrolled 420.", 420),
        ("We describe a man of 61 with gout.", None),
        ("Between 1998 and 2003, 1,204 smokers were enrolled at 14 centres.", 1204),
        ("Children (N = 88) were randomised to 250 mg of veltrazine for 12 weeks.", 88),
        ("Patients were randomised to veltrazine (n = 61) or placebo (n = 59).", 120),
        ("We compared 300 men with gout and 600 matched controls.", 900),
        ("Forty-two patients chose veltrazine and thirty-eight chose usual care.", 80),
        ("In all, 86 women were enrolled and 80 were analysed.", 86),
        ("Adults were randomised to three groups, with 45 patients in each group.", 135),
        ("Of a planned 900 patients, 312 were randomised.", 312),
        ("We matched 640 patients with two controls each.", 640),
        ("Ninety Latinas were interviewed.", 90),
        ("We randomised insomniacs (61 male and 3 female patients).", 64),
        ("From the town's men (n = 90,100), 8,120 male smokers were randomised.", 8120),
        ("Men (n = 151) and women (n = 9) were randomised to it (n = 82) or not (n = 78).", 160),
        ("Of the 90 patients included, 60 were randomised to veltrazine and 30 to placebo.", 90),
        ("Women aged 20 to 45 years were randomised to 30 mg daily for 3 to 6 months.", None),
    ],
)
def test_the_sample_size_is_the_number_enrolled(methods, size):
    assert trial(methods=methods).sample_size == size


@pytest.mark.parametrize(
    "sections",
    [
        {"methods": "Thirty (3 women) tired people took part."},
        {"results": "Nine children (20%) relapsed on placebo."},
    ],
)
def test_some_of_the_people_are_not_the_sample(sections):
    assert trial(**sections).sample_size in (None, 30)


@pytest.mark.parametrize(
    ("methods", "months"),
    [
        ("Median follow-up was 2.5 years (range 1 to 9 years).", 30),
        ("Mean follow-up was 8 +/- 2 months.", 8),
        ("Patients aged 65 years were followed for six months.", 6),
        ("This was a 26-week trial.", 6),
        ("Patients were over 50 years of age.", None),
    ],
)
def test_follow_up_is_in_months_and_is_no_age(methods, months):
    assert trial(methods=methods).follow_up_months == months


@pytest.mark.parametrize(
    ("text", "criterion", "value"),
    [
        ("The trial was double-blind.", "blinding", "met"),
        ("It was an open-label trial with blinded assessors.", "blinding", "met"),
        ("It was an open-label trial.", "blinding", "not_met"),
        ("Patients were not blinded.", "blinding", "not_met"),
        ("Blinding was not possible.", "blinding", "not_met"),
        ("Neither patients nor assessors were blinded.", "blinding", "not_met"),
        ("Allocation concealment was unclear.", "concealment", "not_reported"),
        ("Nobody developed night blindness.", "blinding", "not_reported"),
        ("Allocation was concealed.", "concealment", "met"),
        ("Allocation was not adequately concealed.", "concealment", "not_met"),
        ("Analysis was by intention-to-treat.", "intention_to_treat", "met"),
        ("We did a per-protocol analysis.", "intention_to_treat", "not_met"),
        ("In all, 184 patients completed the trial.", "attrition", "met"),
        ("Only 120 patients completed the trial.", "attrition", "not_met"),
        ("Then 95 in the drug group and 93 on placebo completed the trial.", "attrition", "met"),
        ("Loss to follow-up was 31%.", "attrition", "not_met"),
        ("No patients were lost to follow-up.", "attrition", "met"),
        ("Dropouts were similar.", "attrition", "not_reported"),
    ],
)
def test_quality_criteria_mind_negation(text, criterion, value):
    assert getattr(trial(methods=f"{ENROLLED} {text}"), criterion) == value


def test_an_earlier_trials_size_is_not_this_ones():
    found = trial(background="A previous trial randomised 5,000 patients.", methods=ENROLLED)
    assert found.sample_size == 200


def test_side_effects_do_not_make_a_surrogate_trial_patient_oriented():
    found = trial(
        methods="The primary outcome was the change in HbA1c.",
        results="HbA1c fell. Nausea, headache and diarrhoea were the commonest adverse events.",
    )
    assert found.outcome_type == "disease_oriented"


def test_a_decision_analysis_has_no_patients():
    methods = "A Markov model followed a hypothetical cohort of 1,000 patients for ten years."
    found = appraised(record("The cost-effectiveness of veltrazine", methods=methods))
    assert (found.design, found.sample_size) == ("other", None)


def test_an_endless_sentence_is_read_no_further_than_the_limit():
    assert len(make_passage("12 patients " * 5000, "results", {}).tokens) == LONGEST_PASSAGE


def test_other_peoples_trials_are_not_this_ones_methods():
    found = trial(
        background="Earlier double-blind trials were small.",
        methods=ENROLLED,
        conclusions="A double-blind trial is needed.",
    )
    assert found.blinding == "not_reported"


@pytest.mark.parametrize(
    ("results", "count", "size"),
    [
        ("Twelve trials (3,410 participants) met the inclusion criteria.", 12, 3410),
        ("Of 480 studies screened, 9 met our criteria, with 702 children.", 9, 702),
        ("We included 6 RCTs (n = 950). Two trials (80 women) reported pain.", 6, 950),
        ("No randomised trials were found.", 0, None),
        ("We did not identify any eligible studies.", 0, None),
        ("We screened 40 studies. None met the inclusion criteria.", 0, None),
        ("We had 312 citations. We read some in full. We found no eligible trials.", 0, None),
        ("We found 88 articles, of which 23 (26%) met the inclusion criteria.", 23, None),
        ("Nine trials were included. Four trials (n = 239) reported pain.", 9, None),
        ("Cohort studies (N = 14) found no association.", 14, None),
        ("No studies fulfilled the inclusion criteria.", 0, None),
        ("Thirty trials were included. The smallest had 15 patients.", 30, None),
        ("No difference was found between trials.", None, None),
        ("Five trials were included. No trials were found in children.", 5, None),
    ],
)
def test_a_review_counts_its_studies_and_participants(results, count, size):
    found = review(results=results)
    assert (found.study_count, found.sample_size) == (count, size)


@pytest.mark.parametrize(
    ("results", "name", "value"),
    [
        ("There was no significant heterogeneity.", "heterogeneity", "consistent"),
        ("Heterogeneity was low.", "heterogeneity", "consistent"),
        ("No trials were at high risk of bias.", "review_quality", None),
        ("Pain fell (I² = 82%).", "heterogeneity", "inconsistent"),
        ("Pain fell (I(2) = 0%).", "heterogeneity", "consistent"),
        ("They enrolled a heterogeneous group of adults.", "heterogeneity", None),
        ("The evidence was of very low certainty.", "review_quality", "poor"),
        ("Most trials were at low risk of bias.", "review_quality", "good"),
        ("On appraisal, two trials were of high quality.", "review_quality", None),
        ("Two trials were of high quality.", "review_quality", None),
        ("Patients reported a poor quality of life.", "review_quality", None),
    ],
)
def test_a_reviews_own_verdicts_are_read(results, name, value):
    assert getattr(review(results=f"Eight trials were included. {results}"), name) == value


@pytest.mark.parametrize(
    ("methods", "kind"),
    [
        ("The primary outcome was hip fracture.", "patient_oriented"),
        ("The primary outcome was LDL cholesterol.", "disease_oriented"),
        ("We measured blood pressure in patients with migraine.", "disease_oriented"),
        ("We counted visits.", None),
    ],
)
def test_outcomes_are_what_was_measured_and_not_who_was_studied(methods, kind):
    assert trial(title="A trial of veltrazine", methods=methods).outcome_type == kind


@pytest.mark.parametrize(
    ("title", "results", "question"),
    [
        ("A swab for sore throat", "Sensitivity was 91% and specificity 84%.", "diagnosis"),
        ("The natural history of heel pain", "Most recovered in a year.", "prognosis"),
        ("Veltrazine therapy and heel pain", "Most recovered in a year.", "treatment"),
    ],
)
def test_the_question_type_is_found(title, results, question):
    found = record(title, methods="We followed a cohort of 300 adults.", results=results)
    assert appraised(found).question_type == question


@pytest.mark.parametrize(
    ("conclusion", "direction"),
    [
        ("Veltrazine was effective in reducing pain.", "benefit"),
        ("Veltrazine prevented strokes without more bleeding.", "benefit"),
        ("Veltrazine significantly reduced recurrent stroke and death.", "benefit"),
        ("Veltrazine significantly lowered C-reactive protein levels.", "benefit"),
        ("Pain fell more with veltrazine.", "benefit"),
        ("Veltrazine increased survival.", "benefit"),
        ("Veltrazine shortened survival.", "harm"),
        ("Side effects were similar. Veltrazine relieved pain.", "benefit"),
        ("We describe our experience.", None),
        ("Veltrazine did not improve pain.", "no_difference"),
        ("Veltrazine increased the risk of death.", "harm"),
        ("Veltrazine was associated with an increased risk (odds ratio 2.4).", "harm"),
        ("There is insufficient evidence that veltrazine improves pain.", None),
    ],
)
def test_the_direction_comes_from_the_conclusion(conclusion, direction):
    assert trial(methods=ENROLLED, conclusions=conclusion).direction == direction


def test_a_blind_prospective_study_against_a_reference_standard_is_level_1():
    found = record(
        "Accuracy of the heel-tap sign for ankle fracture",
        methods="We prospectively examined 530 consecutive patients with ankle injury. All had "
        "radiography as the reference standard, read blind to the sign.",
        results="Sensitivity was 94% and specificity 58%.",
    )
    assert appraised(found).level == 1


def test_each_finding_quotes_what_it_rests_on():
    publication = record("A double-blind trial of veltrazine", types=RCT, methods=ENROLLED)
    [sentences] = tag_publications([publication])
    findings = {
        each.name: each
        for each in AppraisedRecord(publication, sentences, appraised(publication)).findings
    }
    assert findings["design"][1:4] == ("rct", "tag", RCT[0])
    assert findings["blinding"][1:4] == ("met", "title", publication.title)
    assert findings["sample_size"][1:4] == (200, "sentence", ENROLLED)
    assert findings["concealment"][1:4] == ("not_reported", None, None)


def test_links_to_other_reports_are_kept():
    fields = {
        "doi": "10.5555/x",
        "registry_ids": ("ISRCTN90000002",),
        "corrections": (RecordLink("UpdateIn", 900000009), RecordLink("UpdateOf", None)),
    }
    found = appraised(record(fields=fields, methods=f"{ENROLLED} (NCT90000001)"))
    assert found.registry_ids == ("ISRCTN90000002", "NCT90000001")
    assert (found.updates, found.updated_by) == ((), (900000009,))


WORDS = (
    "no not of and 0 7 120 1,000 2.5 ٣ ² hundred million % = ( ) ; . - ± n patients trials months "
    "randomised completed the study lost to follow-up I2 heterogeneity pain was found"
)
texts = st.lists(st.sampled_from(WORDS.split()), max_size=30).map(" ".join) | st.text(max_size=60)


@given(texts, texts, texts, st.sampled_from(((), RCT, REVIEW)))
def test_any_text_gives_an_appraisal_that_survives_storage(title, methods, results, types):
    publication = record(title, types=types, methods=methods, results=results)
    other = record(methods=ENROLLED)
    sentences = tag_publications([other, publication])
    found = BuiltinReader().read([other, publication], sentences)[1]
    assert with_level(found) == appraised(publication)
    assert found.design in DESIGNS
    assert Appraisal.from_json(found.to_json()) == found
    assert AppraisedRecord(publication, sentences[1], found).findings[0].name == "design"
