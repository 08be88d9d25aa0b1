"""A file of any size as a moving window of bytes, within stated limits."""

import codecs
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from evgrade.domain.errors import InputError
from evgrade.text_files import MEGABYTE, detect_encoding, gunzipped

MAX_RECORD_BYTES = 32 * MEGABYTE
MAX_RECORD_PARTS = 500_000  # tags or lines, which take far more memory parsed than as text


class ByteWindow:
    """The part of a file that is being read. Readers search `data` and delete from its front."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self.name = name
        self.data = bytearray()
        self._chunks = _from_utf16(gunzipped(stream, name))

    def extend(self) -> bool:
        """Append the file's next chunk to `data`. False at the end of the file."""
        if len(self.data) > MAX_RECORD_BYTES:
            raise InputError(
                f"{self.name} has a record or line over the limit of "
                f"{MAX_RECORD_BYTES // MEGABYTE} MB. Check that it is a PubMed file."
            )
        chunk = next(self._chunks, b"")
        self.data += chunk
        return bool(chunk)

    def find(self, needle: bytes, start: int = 0) -> int:
        """Find bytes in `data` as bytes.find does, reading on in the file as far as needed."""
        while (index := self.data.find(needle, start)) < 0:
            start = max(start, len(self.data) - len(needle))
            if not self.extend():
                break
        return index


def _from_utf16(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Recode UTF-16 as UTF-8, since records are split at ASCII marks before they are decoded."""
    first = next(chunks, b"")
    chunks = chain([first.removeprefix(codecs.BOM_UTF8)], chunks)
    if not first[:2].isascii() and detect_encoding(first[:2]) == "utf_16":
        chunks = codecs.iterencode(codecs.iterdecode(chunks, "utf-16", "replace"), "utf-8")
    yield from chunks
