"""A PubMed record as the checker reads it."""

import re

from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.claims.encoding import MAX_SENTENCES, StudyText
from evgrade.sentences.splitting import split_sentences

_CONCLUSION = re.compile(r"conclu|interpretation", re.IGNORECASE)
_RESULTS = re.compile(r"result|finding|synthesis", re.IGNORECASE)
_ASIDE = re.compile(r"regist|funding|copyright|level of evidence|key ?words", re.IGNORECASE)
_CLOSING_SENTENCES = 2  # stand for the conclusion where no heading names it


def study_text(record: Publication) -> StudyText:
    sentences: list[str] = []
    results = conclusion = None
    for heading, category, text in record.sections:
        if _RESULTS.search(f"{heading} {category}") and results is None:
            results = len(sentences)
        if _CONCLUSION.search(f"{heading} {category}") and conclusion is None and text.strip():
            conclusion = len(sentences)
        if not _ASIDE.search(heading):
            sentences += split_sentences(text)
    if conclusion is None:
        conclusion = len(sentences) - _CLOSING_SENTENCES
    dropped = max(0, len(sentences) - MAX_SENTENCES)
    kept = tuple(sentences[dropped:])
    conclusion, results = (max(0, at - dropped) for at in (conclusion, results or 0))
    return StudyText(record.title, kept, conclusion, record.mesh, results)
