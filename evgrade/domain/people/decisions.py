"""The digest of a recommendation's wording. Migration 0006 imports it from here."""

import hashlib
import re
import unicodedata

_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
# Signs are kept where they carry meaning: 1.5 is not 15, and < is not >.
_MEANINGFUL = re.compile(r"[^\W_]+|[<>≤≥=%+]|(?<=\d)[.,](?=\d)")
_BETWEEN_NUMBERS = re.compile(r"(?<=\d)(?:\s*[-–—/:]\s*|\s+)(?=\d)")


def wording_digest(recommendation: str | None) -> bytes | None:
    """Hash a recommendation, ignoring case, spacing and punctuation. Stored: never change it."""
    text = _THOUSANDS.sub("", unicodedata.normalize("NFKC", recommendation or "").casefold())
    kept = "".join(_MEANINGFUL.findall(_BETWEEN_NUMBERS.sub("=", text))).replace(",", ".")
    return hashlib.sha256(kept.encode()).digest()[:8] if kept else None
