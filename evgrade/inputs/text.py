"""From bytes to clean lines of text."""

import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sized
from itertools import chain
from typing import IO

from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from evgrade.inputs.problems import Problems
from evgrade.text_files import NOT_TEXT, detect_encoding

_BLOCK = limits.MEGABYTE
_MISSING = frozenset({"nan", "NaT", "<NA>"})  # as numpy and pandas print them
_INVISIBLE = re.compile(r"\x1b\[[0-9;]{0,20}m|[\x00\ufeff]")
# In short runs, as the time to compose a pile of accents grows with its square.
_ACCENTED = re.compile(r".?[^\x00-\x7f]{1,200}")
_UNSTORABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")


def clean(text: str) -> str:
    """Remove what PostgreSQL or a terminal would not take, and compose accents."""
    if _UNSTORABLE.search(text):
        text = _UNSTORABLE.sub(" ", _INVISIBLE.sub("", text))
    if unicodedata.is_normalized("NFC", text):
        return text
    return _ACCENTED.sub(lambda run: unicodedata.normalize("NFC", run[0]), text)


def text_lines(
    data: IO[bytes],
    problems: Problems,
    longest: int = limits.LINE_CHARACTERS,
    mend: Callable[[str], str] = str,
) -> Iterator[str]:
    """Yield clean lines, whatever the file's encoding and line ends.

    `mend` sees the text first, while it still has its control characters.
    """
    return chain.from_iterable(_line_blocks(data, problems, longest, mend))


def _line_blocks(
    data: IO[bytes], problems: Problems, longest: int, mend: Callable[[str], str]
) -> Iterator[list[str]]:
    encoding = detect_encoding(_telling_block(data))
    advice = "Save it as UTF-8 text (in Excel, 'CSV UTF-8') or as xlsx."
    if encoding is None:
        raise InputError(f"{problems.name} {NOT_TEXT}. {advice}")
    data.seek(0)
    count = 0
    text = io.TextIOWrapper(data, encoding)
    try:
        while block := text.read(_BLOCK):
            block += text.readline(longest + 1)
            lines = io.StringIO(clean(mend(block))).readlines()
            count += len(lines)
            if len(block) - block.rfind("\n", 0, -1) > longest:
                raise problems.fatal(
                    max(count, 1),
                    f"the line is over the limit of {longest:,} characters "
                    f"(an item may have {limits.CITATIONS_PER_ITEM:,} citations).",
                )
            if count > limits.ROWS:
                raise problems.fatal(count, f"over the limit of {limits.ROWS:,} lines.")
            yield lines
    except UnicodeError as error:
        raise InputError(f"{problems.name} mixes text encodings. {advice}") from error
    finally:
        if not data.closed:
            text.detach()  # or it would close the file, which may be read again


def _telling_block(data: IO[bytes]) -> bytes:
    """The first block that is not plain ASCII, ending on a whole character."""
    data.seek(0)
    while (block := data.read(_BLOCK)) and block.isascii():
        pass
    end = len(block)
    if end == _BLOCK:
        block += data.read(4096)
        while end < len(block) and not block[end - 2 : end].isascii():
            end += 2
    return block[:end]


def shorten_middle(reference: str, length: int) -> str:
    """Shorten a reference by cutting from its middle, where a long list of authors is."""
    if len(reference) <= length:
        return reference
    start = length // 5
    return f"{reference[:start]}…{reference[start + 1 - length :]}"


def is_missing(value: object) -> bool:
    """Whether a value is None, or what a data frame has in an empty cell."""
    return value is None or (not isinstance(value, str | Sized) and str(value) in _MISSING)
