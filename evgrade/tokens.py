"""The tokens of many texts as arrays, so that each distinct word is worked on only once."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain, count, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from evgrade.groups import Array, Groups, objects


def tokeniser(token: str) -> Callable[[str], list[str]]:
    """Make a function that finds every match of `token`, which must match a plain word whole."""
    # Each match is costly, so a run of plain words is taken as one, and then split at its spaces.
    find = re.compile(f"[A-Za-z ]+ |{token}").findall
    return lambda text: " ".join(find(text)).split()


class Tokens(NamedTuple):
    """Occurrences of words or terms, each in a row such as a sentence or a record."""

    names: Sequence[str]
    ids: Array  # of each occurrence, its index in `names`
    rows: Array

    @classmethod
    def of(cls, rows: Sequence[Collection[str]]) -> "Tokens":
        """Number each row's tokens, so that equal ones have the same id."""
        return cls(*_numbered(chain.from_iterable(rows)), Groups.of(rows).owner)

    @classmethod
    def listed(cls, rows: Sequence[Collection[str]]) -> "Tokens":
        """Give every token an id of its own. This is quicker for terms that are only looked up."""
        names = list(chain.from_iterable(rows))
        return cls(names, np.arange(len(names)), Groups.of(rows).owner)

    def values(self, function: Callable[[str], Any], dtype: DTypeLike) -> Array:
        """Compute a value for each occurrence."""
        return np.fromiter(map(function, self.names), dtype, len(self.names)).take(self.ids, 0)

    def renamed(self, function: Callable[[str], str]) -> "Tokens":
        """Replace each token. Those that become equal get the same id."""
        names, ids = _numbered(map(function, self.names))
        return Tokens(names, ids[self.ids], self.rows)

    def prefixed(self, prefix: str) -> "Tokens":
        used = np.bincount(self.ids, minlength=len(self.names)) > 0
        names = prefix + objects(self.names)[used]
        return Tokens(names.tolist(), (used.cumsum() - 1)[self.ids], self.rows)

    def where(self, chosen: Array) -> "Tokens":
        return Tokens(self.names, self.ids[chosen], self.rows[chosen])

    def in_rows(self, chosen: Sequence[bool] | Array) -> "Tokens":
        return self.where(np.asarray(chosen, bool)[self.rows])

    def regrouped(self, new_rows: Array) -> "Tokens":
        """Move each row's tokens to its new row, as from sentences to their record."""
        return Tokens(self.names, self.ids, new_rows[self.rows])

    def counted(self) -> tuple["Tokens", Array]:
        """Give each row's distinct tokens, and how often each occurs in it."""
        keys, counts = np.unique(self.rows << 32 | self.ids, return_counts=True)
        return Tokens(self.names, keys & 0xFFFFFFFF, keys >> 32), counts

    def positions(self) -> Array:
        """Give each occurrence's index within its row."""
        return np.arange(len(self.rows)) - Groups(np.bincount(self.rows)).starts[self.rows]

    def pairs(self, opening: str | None = None) -> "Tokens":
        """Join neighbours in a row by a space. An `opening` stands before each row's first."""
        names = objects([*self.names, opening or ""])
        inside = np.diff(self.rows, prepend=-1) == 0
        previous = np.where(inside, np.roll(self.ids, 1), len(self.names))
        pairs = Tokens((), previous << 32 | self.ids, self.rows)
        pairs = pairs if opening else pairs.where(inside)
        keys, ids = np.unique(pairs.ids, return_inverse=True)
        spelt = (names + " ")[keys >> 32] + names[keys & 0xFFFFFFFF]
        return Tokens(spelt.tolist(), ids, pairs.rows)

    def spelt(self) -> list[str]:
        """List every occurrence as text."""
        return objects(self.names)[self.ids].tolist()


def by_row(families: Iterable[Tokens], row_count: int) -> list[list[str]]:
    """List each row's tokens as text, one family after another."""
    rows: list[list[str]] = [[] for _ in range(row_count)]
    for family in families:
        for row, token in zip(family.rows.tolist(), family.spelt(), strict=True):
            rows[row].append(token)
    return rows


def known_terms(families: Iterable[Tokens], vocabulary: Mapping[str, int]) -> tuple[Array, Array]:
    """Give the row and column of each term that the vocabulary has, sorted and once in a row."""
    keys, bits = [np.empty(0, int)], len(vocabulary).bit_length()
    for names, ids, rows in families:
        columns = np.fromiter(map(vocabulary.get, names, repeat(-1)), int, len(names))
        keys.append(rows << bits | columns[ids])  # -1 for an unknown term
    found = np.concatenate(keys)
    found = found[found >= 0].astype(np.min_scalar_type(found.max(initial=0)))  # sorts quicker
    found.sort()
    found = np.append(found[:1], found[1:][found[1:] != found[:-1]]).astype(int)
    return found >> bits, found & (2**bits - 1)


def _numbered(tokens: Iterable[str]) -> tuple[list[str], Array]:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(numbers.__getitem__, tokens), int)
    return list(numbers), ids
