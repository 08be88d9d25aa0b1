"""Records that are notices about other articles."""

import re

from evgrade.domain.findings.appraisal import TITLE, Source
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.finders.tags import tagged
from evgrade.readers.builtin.text.passages import Finding

_NOTICE_TYPES = {
    "retraction notice": ("retraction of publication", "retraction notice"),
    "erratum": ("published erratum",),
    "expression of concern": ("expression of concern",),
}
# "Correction of myopia" and "Retraction pockets" are ordinary titles.
_NOTICE_TITLES = {
    "retraction notice": re.compile(r"\[?(notice of retraction|retraction( note| notice|:|\.?$))"),
    "erratum": re.compile(
        r"\[?(errat(um|a)|corrigend|(author |publisher )?correction(:|\.?$| to:))"
    ),
    "expression of concern": re.compile(r"\[?(editorial )?expression of concern(:|\.?$)"),
}


def find_notice(publication: Publication) -> Finding | None:
    """What the record is, if it is a notice about another article."""
    for cause, names in _NOTICE_TYPES.items():
        if tag := tagged(publication, *names):
            return Finding(cause, Source("tag", tag=tag))
    title = publication.title.lower()
    causes = (cause for cause, pattern in _NOTICE_TITLES.items() if pattern.match(title))
    return next((Finding(cause, TITLE) for cause in causes), None)
