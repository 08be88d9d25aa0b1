from dataclasses import replace
from datetime import date

import pytest

from evgrade.pubmed.parsing.streams import MAX_RECORD_PARTS
from evgrade.pubmed.publication import NO_DETAILS, Details, Publication
from tests.pubmed.samples import article_set, read

XML = """<PubmedArticle><MedlineCitation><PMID>900000001</PMID><Article>
<Journal><JournalIssue><Volume>12</Volume><Issue>3 Suppl</Issue><PubDate><Year>2020</Year></PubDate>
</JournalIssue><Title>Invented Medicine</Title><ISOAbbreviation>Invent Med</ISOAbbreviation>
</Journal>
<ArticleTitle>[Not Available].</ArticleTitle>
<Pagination><StartPage>101</StartPage><EndPage>109</EndPage></Pagination>
<ELocationID EIdType="pii">S0000-0000(20)00001-X</ELocationID>
<ELocationID EIdType="pii">e77</ELocationID>
<AuthorList><Author><CollectiveName>The <i>VELM</i> Group.</CollectiveName></Author>
<Author><LastName>van der Øst</LastName><ForeName>Jan A</ForeName><Initials>JA</Initials>
<Suffix>Jr</Suffix><AffiliationInfo><Affiliation>Nowhere</Affiliation></AffiliationInfo></Author>
<Author><LastName>Quill</LastName></Author></AuthorList>
<Language>fre</Language><Language>eng</Language>
<VernacularTitle>La velmarine dans la goutte.</VernacularTitle>
<ArticleDate DateType="Electronic"><Year>2019</Year><Month>12</Month><Day>05</Day></ArticleDate>
</Article><MedlineJournalInfo><MedlineTA>Invent Med</MedlineTA></MedlineJournalInfo>
</MedlineCitation>
<PubmedData><ArticleIdList><ArticleId IdType="pmc">PMC90000001</ArticleId></ArticleIdList>
<ReferenceList><Reference><ArticleIdList><ArticleId IdType="pmc">PMC90000002</ArticleId>
</ArticleIdList></Reference></ReferenceList></PubmedData></PubmedArticle>"""
MEDLINE = """PMID- 900000001
VI  - 12
IP  - 3 Suppl
DP  - 2020
TI  - [Not Available].
PG  - 101-109
LID - S0000-0000(20)00001-X [pii]
LID - e77 [pii]
CN  - The VELM Group
FAU - van der Øst, Jan A Jr
AU  - van der Øst JA Jr
AU  - Quill
LA  - fre
LA  - eng
TT  - La velmarine dans la goutte.
DEP - 20191205
TA  - Invent Med
JT  - Invented Medicine
PMC - PMC90000001
SO  - Invent Med. 2020;12(3 Suppl):101-109.
"""


@pytest.mark.parametrize("content", [article_set(XML), MEDLINE], ids=["xml", "medline"])
def test_both_formats_give_the_same_details(content):
    (record,) = read(content)
    assert record.details == Details(
        ("van der Øst JA Jr", "Quill", "The VELM Group"), ("Invent Med",), "12", "3 Suppl",
        "101-109", "e77", date(2019, 12, 5), "PMC90000001", ("fre", "eng"),
        "La velmarine dans la goutte.",
    )  # fmt: skip
    assert record.title == "La velmarine dans la goutte."
    assert record.author_year == "van der Øst 2020"
    assert record.source == "Invent Med 2020;12(3 Suppl):101-109"
    assert record.content_hash() == replace(record, details=NO_DETAILS).content_hash()


def test_a_placeholder_is_no_title_even_if_there_is_no_other():
    (record,) = read(MEDLINE.replace("TT  - La velmarine dans la goutte.\n", ""))
    assert record.title == ""


@pytest.mark.parametrize(
    "fault", ["<Author>", "<Author/>" * MAX_RECORD_PARTS], ids=["malformed", "endless"]
)
def test_a_faulty_list_of_authors_costs_only_the_authors(fault):
    (record,) = read(article_set(XML.replace("<AuthorList>", f"<AuthorList>{fault}")))
    assert (record.details.authors, record.details.volume) == ((), "12")


def test_a_faulty_list_of_investigators_costs_nothing():
    faulty = XML.replace("<AuthorList>", "<InvestigatorList>A & B</InvestigatorList><AuthorList>")
    assert read(article_set(faulty)) == read(article_set(XML))
    assert read(article_set(faulty))[0].details.authors


@pytest.mark.parametrize(
    ("authors", "year", "name"),
    [
        (("Ng K 3rd", "Quill B"), 2019, "Ng 2019"),
        (("VELM Study Group",), 2019, "VELM Study Group 2019"),
        (("Quill B",), None, "Quill"),
        ((), 2019, None),
    ],
)
def test_author_year(authors, year, name):
    assert Publication(900000001, year=year, details=Details(authors)).author_year == name
