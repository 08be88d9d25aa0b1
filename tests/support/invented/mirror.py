"""A folder laid out as NLM's is, with invented records."""

import gzip
import hashlib
from pathlib import Path

from tests.support.invented.records import to_xml

FOLDER = Path("pubmed")


def publish(number, *records, deletions=(), year=26):
    """File 1 is the year's whole baseline."""
    part = "baseline" if number == 1 else "updatefiles"
    path = FOLDER / part / f"pubmed{year}n{number:04}.xml.gz"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content := gzip.compress(to_xml(records, deletions)))
    Path(f"{path}.md5").write_text(f"MD5({path.name})= {hashlib.md5(content).hexdigest()}\n")
    return path
