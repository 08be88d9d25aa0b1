import re
from collections import Counter
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from evgrade.readers.builtin.text.phrase_features import WORD
from evgrade.tokens import Tokens, by_row, known_terms, tokeniser

ROWS = st.lists(st.lists(st.sampled_from(["gout", "pain", "0", "eased"]), max_size=6), max_size=5)


@given(st.text("ab Zé1-.(\n"))
def test_taking_plain_words_in_runs_gives_the_pattern_s_own_matches(text):
    assert tokeniser(WORD.pattern)(text) == re.findall(WORD, text)


@given(ROWS)
def test_families_of_terms_equal_those_made_word_by_word(rows):
    words = Tokens.of(rows)
    distinct, counts = words.counted()

    def spelt(family):
        return by_row([family], len(rows))

    assert spelt(words.pairs()) == [list(map(" ".join, pairwise(row))) for row in rows]
    assert spelt(words.pairs("^")) == [list(map(" ".join, pairwise(["^", *row]))) for row in rows]
    assert spelt(words.where(words.positions() < 2).prefixed("key:")) == [
        [f"key:{word}" for word in row[:2]] for row in rows
    ]
    assert list(map(set, spelt(distinct.where(counts > 1)))) == [
        {word for word, count in Counter(row).items() if count > 1} for row in rows
    ]


@given(ROWS)
def test_a_known_term_is_found_once_in_a_row_whichever_family_has_it(rows):
    vocabulary = {"pain": 0, "gout": 1}
    found = known_terms([Tokens.of(rows), Tokens.listed(rows)], vocabulary)
    assert list(zip(*found, strict=True)) == sorted(
        {
            (at, vocabulary[word])
            for at, row in enumerate(rows)
            for word in row
            if word in vocabulary
        }
    )
