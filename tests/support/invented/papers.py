"""One invented paper and its look-alikes, as they are cited. No real article has these PMIDs."""

from dataclasses import replace

from evgrade.pubmed.publication import Details, RecordLink
from tests.support.invented.records import invented

TITLE = "Velmarin versus placebo for type 2 gout in older men: a randomized controlled trial"
CITED = f"Quill AB, Ng K, Østby C. {TITLE}. Invent Fam Pract. 2019;12(3):101-9."
PAPER = invented(
    900000001,
    title=f"{TITLE}.",
    year=2019,
    journal="The Invented journal of family practice",
    details=Details(
        ("Quill AB", "Ng K", "Østby C"),
        ("Invent Fam Pract",),
        "12",
        "3",
        "101-9",
        pmcid="PMC90000001",
    ),
)


def variant(pmid, *, title=PAPER.title, year=2019, types=("Journal Article",), links=(), **details):
    return replace(
        PAPER,
        pmid=pmid,
        title=title,
        year=year,
        doi=f"10.5555/invented.{pmid}",
        publication_types=types,
        corrections=tuple(RecordLink(kind, PAPER.pmid) for kind in links),
        details=PAPER.details._replace(**{"pmcid": None, **details}),
    )


def review(pmid, year, issue, version):
    details = Details(("Marsh D",), ("Cochrane Database Syst Rev",), "", issue, "CD900001")
    return replace(
        variant(pmid, title="Velmarin for acute gout.", year=year),
        doi=f"10.5555/14651858.cd900001.pub{version}",
        journal="The Cochrane database of systematic reviews",
        details=details,
    )


LETTER = variant(
    900000002, types=("Letter", "Comment"), links=["CommentOn"], authors=("Marsh D",), pages="340"
)
REPLY = variant(900000003, types=("Letter", "Comment"), links=["CommentOn"], pages="340-1")
ERRATUM = variant(900000004, title=f"Erratum: {TITLE}.", types=("Published Erratum",), pages="512")
BARE_ERRATUM = variant(900000005, types=("Published Erratum",), links=["ErratumFor"], pages="513")
PROTOCOL = variant(
    900000006,
    title=TITLE.replace(": a", ": study protocol for a") + ".",
    year=2018,
    volume="11",
    pages="77",
)
IN_WOMEN = variant(900000007, title=PAPER.title.replace("men", "women"), pages="110-7")
TYPE_ONE = variant(900000008, title=PAPER.title.replace("2", "1"), pages="118-25")
LOOK_ALIKES = (LETTER, REPLY, ERRATUM, BARE_ERRATUM, PROTOCOL, IN_WOMEN, TYPE_ONE)
OTHER = variant(
    900000009,
    title="Tospiride and the risk of falls among adults with migraine.",
    year=2015,
    authors=("van der Brink E",),
    volume="8",
    pages="55-61",
)
OTHER_CITED = f"van der Brink E. {OTHER.title} Invent Fam Pract 2015;8:55-61."
VERSIONS = (review(900000011, 2008, "2", 2), review(900000012, 2014, "7", 3))
