"""Bringing together the rows of one item, however far apart, without holding the file."""

import tempfile
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator

import numpy as np
from msgspec import msgpack

from evgrade.inputs import limits
from evgrade.inputs.entry import Entry
from evgrade.inputs.problems import Problems, quoted

_encode, _decode = msgpack.encode, msgpack.Decoder(Entry).decode


def group_entries(
    entries: Iterable[Entry], key: Callable[[Entry], Hashable], problems: Problems
) -> Iterator[list[Entry]]:
    """Yield the entries of each key together, in order of first appearance.

    The entries wait in a temporary file. Memory holds only a hash and an offset for each.
    """
    hashes, offsets = array("q"), array("q", [0])
    with tempfile.TemporaryFile() as spool:
        end = run = previous = 0
        for entry in entries:
            code = hash(key(entry))
            run = run + 1 if code == previous else 1
            if run > limits.CITATIONS_PER_ITEM:
                raise _too_many_rows_error(entry, problems)
            previous = code
            end += spool.write(_encode(entry))
            hashes.append(code)
            offsets.append(end)
        following, is_first = _link_equal_hashes(hashes)
        del hashes
        spool.flush()

        def load(at: int) -> Entry:
            """Read one entry back from the temporary file."""
            spool.seek(offsets[at])
            return _decode(spool.read(offsets[at + 1] - offsets[at]))

        for at, first in enumerate(is_first):
            if not first:
                continue
            chain = [load(at)]
            if not following[at]:
                yield chain
                continue
            while at := following[at]:
                chain.append(load(at))
                if len(chain) > limits.CITATIONS_PER_ITEM:
                    raise _too_many_rows_error(chain[-1], problems)
            groups: dict[Hashable, list[Entry]] = {}  # more than one only if two hashes collide
            for entry in chain:
                groups.setdefault(key(entry), []).append(entry)
            yield from groups.values()


def _link_equal_hashes(hashes: "array[int]") -> tuple[memoryview, memoryview]:
    """For each entry, find the next with its hash (0 for none), and whether it is the first."""
    codes = np.frombuffer(hashes, dtype=np.int64)
    order = np.argsort(codes, kind="stable")
    codes.sort()
    repeats = np.flatnonzero(codes[1:] == codes[:-1])
    following = np.zeros(len(codes), dtype=np.int32)
    following[order[repeats]] = order[repeats + 1]
    is_first = np.ones(len(codes), dtype=np.bool_)
    is_first[order[repeats + 1]] = False
    return following.data, is_first.data


def _too_many_rows_error(entry: Entry, problems: Problems) -> Exception:
    return problems.fatal(
        entry.line,
        f"item {quoted(entry.id or '')} is over the limit of "
        f"{limits.CITATIONS_PER_ITEM:,} citations or rows. Split it.",
    )
