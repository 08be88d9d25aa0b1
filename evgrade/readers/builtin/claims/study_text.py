"""A PubMed record as the checker reads it."""

import re

from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.claims.encoding import MAX_SENTENCES, StudyText
from evgrade.sentences.splitting import split_sentences

_CONCLUSION = re.compile(r"conclu|interpretation", re.IGNORECASE)
_ASIDE = re.compile(r"regist|funding|copyright|level of evidence|key ?words", re.IGNORECASE)
_CLOSING_SENTENCES = 2  # stand for the conclusion where no heading names it


def study_text(record: Publication) -> StudyText:
    sentences: list[str] = []
    conclusion = None
    for heading, category, text in record.sections:
        if _CONCLUSION.search(f"{heading} {category}") and conclusion is None and text.strip():
            conclusion = len(sentences)
        if not _ASIDE.search(heading):
            sentences += split_sentences(text)
    if conclusion is None:
        conclusion = len(sentences) - _CLOSING_SENTENCES
    dropped = max(0, len(sentences) - MAX_SENTENCES)
    kept = tuple(sentences[dropped:])
    return StudyText(record.title, kept, max(0, conclusion - dropped), record.mesh)
