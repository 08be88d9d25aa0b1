"""People's corrections, as fields."""

from typing import Any

from evgrade.domain.findings.corrections import FindingCorrection
from evgrade.pubmed.publication import pubmed_url


def correction_fields(entry: FindingCorrection) -> dict[str, Any]:
    return {
        "pmid": entry.pmid,
        "name": entry.name,
        "value": entry.value,
        "appraiser_value": entry.found,
        "by": entry.by,
        "why": entry.why,
        "corrected_at": entry.created_at,
        "needs_another_look": entry.text_changed,
        "author_year": entry.author_year,
        "url": pubmed_url(entry.pmid),
    }
