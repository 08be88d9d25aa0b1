from hypothesis import given, settings
from hypothesis import strategies as st

from evgrade.pubmed.publication import Publication, Section
from evgrade.readers.appraised_record import quote, sentence_sources
from evgrade.sentences.sentence import Sentence
from evgrade.sentences.splitting import split_sentences

PIECES = (
    "Pain fell.",
    "Pain",
    "fell",
    " ",
    "  ",
    "\n",
    "\u2009",
    "12",
    ".",
    "It was safe.The dose",
)
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(TEXTS, max_size=3))
def test_a_sentences_offsets_quote_that_sentence_whatever_the_white_space(texts):
    record = Publication(900000001, sections=tuple(Section("", "", text) for text in texts))
    sentences = [
        Sentence(each, at, (), ())
        for at, text in enumerate(texts)
        for each in split_sentences(text)
    ]
    sources = sentence_sources(record, sentences)
    assert [quote(record, source) for source in sources] == [each.text for each in sentences]
