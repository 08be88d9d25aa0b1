"""Terms as hashed counts. Stored vectors and models rely on these hashes: never change them."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from evgrade.graders.base import Counts
from evgrade.groups import Array, Groups

_SIEVE = 2**18
_MOST = np.iinfo(np.uint16).max
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def term_key(term: str) -> int:
    """Hash a term into the key that it is stored under."""
    return zlib.crc32(term.encode())


def count_terms(terms: Iterable[str]) -> Counts:
    """Count terms into a feature vector."""
    tally = Counter(map(term_key, terms))
    keys = sorted(tally)
    counts = [min(tally[key], _MOST) for key in keys]
    return Counts(np.array(keys, dtype=np.uint32), np.array(counts, dtype=np.uint16))


def count_ngrams(fields: Sequence[Sequence[str]], longest: int) -> Counts:
    """Count every run of 1 to `longest` words. The same run in another field is another term."""
    runs: list[NDArray[np.uint64]] = []
    for field, words in enumerate(fields, start=1):
        keys = np.fromiter(map(zlib.crc32, map(str.encode, words)), np.uint64, len(words))
        hashes = np.full(len(keys), field << 32, dtype=np.uint64)
        for offset in range(min(longest, len(keys))):
            hashes = (hashes[: len(keys) - offset] ^ keys[offset:]) * _MIXER
            runs.append(hashes >> np.uint64(32))
    if not runs:
        return count_terms(())
    distinct, counts = np.unique(np.concatenate(runs).astype(np.uint32), return_counts=True)
    return Counts(distinct, np.minimum(counts, _MOST).astype(np.uint16))


def find_terms(vectors: Sequence[Counts], known: Array) -> tuple[Array, Array, Array]:
    """Find the sorted keys `known` in vectors. Gives each hit's vector, place and count."""
    keys = np.concatenate([vector.keys for vector in vectors])
    # A hash's last bits rule out most unknown terms, far quicker than a search does.
    possible = np.zeros(_SIEVE, bool)
    possible[known % _SIEVE] = True
    hits = np.flatnonzero(possible.take(keys & (_SIEVE - 1)))
    columns = np.searchsorted(known, keys[hits]).clip(max=len(known) - 1)
    hits, columns = hits[same := known[columns] == keys[hits]], columns[same]
    counts = np.concatenate([vector.counts for vector in vectors])
    return Groups.of(vector.keys for vector in vectors).owner[hits], columns, counts[hits]
