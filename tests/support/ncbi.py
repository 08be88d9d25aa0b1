"""The stand-in for Entrez, with the services that find a PMID and the faults that they have."""

import json
import re

import pytest

from evgrade.services.records import fetching
from tests.support.entrez import EntrezStandIn
from tests.support.invented.papers import LOOK_ALIKES, OTHER, PAPER


def _words(text):
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


class NcbiStandIn(EntrezStandIn):
    def __init__(self, publications=()):
        super().__init__(publications)
        self.lines_answered = None  # ECitMatch leaves out the lines after this many
        self.journals_left_out = set()  # and the lines that name these
        self.counts_only = False  # and may say how many hits there are, but not which
        self.unknown_words = set()  # esearch drops these from a query, and finds everything

    @property
    def converter_url(self):
        return self.url.replace("/entrez/eutils", "/idconv")

    def asked(self, utility):
        return [request.params for request in self.requests if request.utility == utility]

    def reply(self, request, fault):
        answer = {"ecitmatch.cgi": self._match_citations, "idconv": self._convert}
        if request.utility in answer and fault is None:
            return 200, answer[request.utility](request.params).encode()
        return super().reply(request, fault)

    def _search(self, request, fault):
        term, records = request.params["term"], list(self._records.values())
        errors = ""
        if title := re.fullmatch(r'"([^"]*)"\[Title:~0\]', term):
            hits = [p for p in records if f" {title[1]} " in f" {_words(p.title)} "]
            for word in self.unknown_words.intersection(title[1].split()):
                hits, errors = records, f"<PhraseNotFound>{word}</PhraseNotFound>"
        elif pmcids := re.findall(r"(PMC[0-9]+)\[pmcid\]", term):
            hits = [p for p in records if p.details.pmcid in pmcids]
        else:
            return super()._search(request, fault)
        if "mindate" in request.params:
            first, last = (int(request.params[name][:4]) for name in ("mindate", "maxdate"))
            hits = [p for p in hits if first <= p.year <= last]
        ids = "".join(f"<Id>{p.pmid}</Id>" for p in hits[: int(request.params["retmax"])])
        return (
            f"<eSearchResult><Count>{len(hits)}</Count><IdList>{ids}</IdList>"
            f"<ErrorList>{errors}</ErrorList></eSearchResult>"
        ).encode()

    def _match_citations(self, params):
        """Journal, volume and page decide: a wrong year or author still matches."""
        lines = []
        for line in params["bdata"].split("\r")[: self.lines_answered]:
            journal, year, volume, page, _, key, _ = line.split("|")
            if not journal:
                break
            if journal in self.journals_left_out:
                continue
            in_journal = [
                p
                for p in self._records.values()
                if _words(journal) in map(_words, (p.journal, *p.details.journal_abbreviations))
            ]
            hits = [
                str(p.pmid)
                for p in in_journal
                if (p.details.volume, p.details.pages.partition("-")[0]) == (volume, page)
            ]
            several = f"({len(hits)} citations)" if self.counts_only else ",".join(hits)
            miss = "NOT_FOUND" if in_journal else "NOT_FOUND;INVALID_JOURNAL"
            outcome = f"AMBIGUOUS {several}" if hits[1:] else hits[0] if hits else miss
            lines.append(f"{journal}|{year}|{volume}|{page}||{key}|{outcome}\n")
        return "".join(lines)

    def _convert(self, params):
        by_pmcid = {p.details.pmcid: p.pmid for p in self._records.values()}
        miss = {"pmid": 999_999_998, "status": "error", "errmsg": "Identifier not found in PMC"}
        records = [
            {"requested-id": pmcid, **({"pmid": by_pmcid[pmcid]} if pmcid in by_pmcid else miss)}
            for pmcid in params["ids"].split(",")
        ]
        return json.dumps({"status": "ok", "records": records})


@pytest.fixture
def ncbi(entrez, monkeypatch):
    """Takes the place of `entrez`, and holds the papers of tests.support.invented.papers."""
    monkeypatch.setattr(fetching, "_GAP_SECONDS", 0.01)
    with NcbiStandIn([*LOOK_ALIKES, PAPER, OTHER]) as stand_in:
        monkeypatch.setenv("EVGRADE_ENTREZ_URL", stand_in.url)
        yield stand_in
