"""Unpacking gzip."""

import gzip
import io
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade import text_files
from evgrade.text_files import CutOffFile, gunzipped

MEMBERS = st.lists(st.tuples(st.binary(), st.integers(0, 300), st.integers(0, 9)), min_size=1)


@given(MEMBERS, st.integers(1, 200))
def test_members_and_padding_are_read_wherever_the_chunks_end(members, size):
    packed = b"".join(gzip.compress(text * times) + bytes(pad) for text, times, pad in members[:4])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_files, "_CHUNK_BYTES", size)
        assert b"".join(gunzipped(io.BytesIO(packed), "a.gz")) == gzip.decompress(packed)


def test_what_precedes_a_cut_is_read():
    packed = gzip.compress(b"".join(b"line %d\n" % number for number in range(100)))
    for cut in range(2, len(packed)):
        read = []
        with pytest.raises(CutOffFile, match="cut-off"):
            read.extend(gunzipped(io.BytesIO(packed[:cut]), "a.gz"))
        assert b"".join(read) == zlib.decompressobj(31).decompress(packed[:cut])


@pytest.mark.parametrize("ending", [bytes(8), gzip.compress(b"text")[-8:] + b"not gzip at all"])
def test_a_wrong_checksum_or_stray_bytes_are_damage(ending):
    with pytest.raises(CutOffFile, match="damaged"):
        list(gunzipped(io.BytesIO(gzip.compress(b"text")[:-8] + ending), "a.gz"))
