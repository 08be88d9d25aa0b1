import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.pubmed.publication import Publication, Section
from evgrade.sentences.abstracts import SplitDocument
from evgrade.sentences.files.documents import read_corpus
from evgrade.sentences.roles import role_of
from evgrade.sentences.tagging import packaged_tagger, tag_documents, tag_publications
from evgrade.sentences.training.evaluation import score_tagger
from tests.sentences.corpus import documents
from tests.support.shared import DATA, needs_shared

[TRIAL] = documents(1)


def record(*sections):
    parts = tuple(Section(label, "", text) for label, text in sections)
    return Publication(pmid=900000001, title="An invented study.", sections=parts)


RECORD = record(*zip(TRIAL.lines[::2], TRIAL.lines[1::2], strict=True))


@needs_shared
def test_it_meets_its_targets_on_the_tasks_test_abstracts():
    _, found = score_tagger(packaged_tagger(), read_corpus(DATA / "piboso/test.csv.gz"))
    assert found["auc"] >= 0.98
    assert found["micro_f1"] >= 0.85


def test_a_trials_sentences_get_their_labels_and_sections():
    [sentences] = tag_publications([RECORD])
    assert tuple(sentence.labels for sentence in sentences) == TRIAL.labels[1::2]
    assert [sentence.section for sentence in sentences] == [0, 1, 2, 3, 4]


def test_heading_lines_count_as_a_records_section_labels_do():
    [lines] = tag_documents([TRIAL], packaged_tagger())
    [sentences] = tag_publications([RECORD])
    assert [line.labels for line in lines[::2]] == [("other",)] * 5
    assert [line.probabilities for line in lines[1::2]] == [s.probabilities for s in sentences]


def test_a_section_label_sways_a_sentence_that_could_be_either():
    def outcome_under(label):
        sections = list(RECORD.sections)
        sections.insert(4, Section(label, "", "Follow-up lasted two years."))
        [sentences] = tag_publications([replace(RECORD, sections=tuple(sections))])
        return sentences[4].probabilities[3]

    assert outcome_under("RESULTS") > outcome_under("METHODS") + 0.1


@pytest.mark.parametrize(
    ("heading", "role"),
    [
        ("MAIN OUTCOME MEASURE(S)", "measures"),
        ("RESEARCH DESIGN AND METHODS", "methods"),
        ("SEARCH STRATEGY", "review methods"),
        ("Authors' conclusions", "conclusions"),
        ("METHODS AND RESULTS", ""),
    ],
)
def test_a_heading_names_its_role(heading, role):
    assert role_of(heading) == role


TEXTS = st.sampled_from(TRIAL.lines) | st.text(max_size=30)
RECORDS = st.lists(st.tuples(TEXTS, TEXTS), max_size=4).map(lambda parts: record(*parts))


@given(st.lists(RECORDS, max_size=3))
def test_a_record_is_tagged_alike_alone_and_in_any_company(records):
    assert tag_publications(records) == [tag_publications([one])[0] for one in records]


@given(st.lists(TEXTS, max_size=6))
def test_every_line_comes_back_with_a_label_and_six_probabilities(lines):
    [tagged] = tag_documents([SplitDocument(None, tuple(lines))], packaged_tagger())
    assert [sentence.text for sentence in tagged] == lines
    found = np.reshape([sentence.probabilities for sentence in tagged], (len(lines), 6))
    assert ((found >= 0) & (found <= 1)).all()
    assert all(sentence.labels for sentence in tagged)


def test_a_book_length_text_is_tagged_whole_and_leaves_its_neighbour_alone():
    book, after = tag_publications([record(("", "Pain fell. " * 2600)), RECORD])
    assert len(book) == 2600
    assert [after] == tag_publications([RECORD])


def test_tagging_imports_no_slow_library():
    program = (
        "import sys; from evgrade.sentences import tagging as t;"
        "t.tag_documents([t.SplitDocument(1, ('Pain fell.',))], t.packaged_tagger());"
        "print({'torch', 'sklearn', 'scipy', 'textblob', 'simplemma'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
