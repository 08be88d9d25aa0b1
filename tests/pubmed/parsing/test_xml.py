import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.pubmed.publication import BadRecord, Deletion, Publication, RecordLink, Section
from tests.pubmed.samples import ARTICLE_XML, BOOK_XML, article_set, read
from tests.support.invented.records import KINDS, invented, to_xml


def with_element(name, markup):
    """The sample article, read with one element replaced."""
    (record,) = read(re.sub(f"<{name}[ >].*?</{name}>", markup, ARTICLE_XML, count=1, flags=re.S))
    return record


def test_an_article_is_read_in_full():
    assert read(article_set(ARTICLE_XML)) == [
        Publication(
            pmid=900000001,
            title="Velmarin for Inventia ficta infection in Ménière's disease.",
            sections=(
                Section("", "", "An opening with no heading."),
                Section(
                    "DESIGN, SETTING, AND PARTICIPANTS",
                    "METHODS",
                    "We gave velmarin to 120 adults.",
                ),
                Section("RESULTS", "", "Pain fell (P < .05). RR: 0.7."),
            ),
            year=2009,
            doi="10.5555/invented.1",
            journal="Invented Medicine",
            journal_id="999000001",
            publication_types=("Journal Article", "Randomized Controlled Trial"),
            mesh=("Humans", "Meniere Disease"),
            corrections=(RecordLink("ErratumIn", None), RecordLink("RetractionIn", 900000008)),
            registry_ids=("NCT90000001",),
            revised=date(2021, 3, 4),
        )
    ]


@pytest.mark.parametrize(
    "markup",
    ["<sub>2</sub>", "<mml:math><mml:mn>2</mml:mn></mml:math>", "<!-- x -->2", "<![CDATA[2]]>"],
)
def test_inline_markup_cuts_neither_title_nor_abstract(markup):
    title = with_element("ArticleTitle", f"<ArticleTitle>CO{markup} rose.</ArticleTitle>").title
    text = f"<Abstract><AbstractText>CO{markup} rose.</AbstractText></Abstract>"
    assert title == with_element("Abstract", text).abstract == "CO2 rose."


def test_empty_labels_and_empty_sections_lose_nothing():
    parts = (
        '<AbstractText Label="">One.</AbstractText><AbstractText/><AbstractText Label="LEVEL 2"/>'
    )
    assert with_element("Abstract", f"<Abstract>{parts}</Abstract>").abstract == "One. LEVEL 2:"
    assert with_element("Abstract", '<Abstract><AbstractText Label="A"/></Abstract>').sections == ()


def test_an_empty_title_gives_way_to_the_vernacular_one():
    assert with_element("ArticleTitle", "<ArticleTitle/>").title == ""
    vernacular = "<ArticleTitle/><VernacularTitle>Le hoquet.</VernacularTitle>"
    assert with_element("ArticleTitle", vernacular).title == "Le hoquet."


def test_another_abstract_stands_in_only_if_english_and_needed():
    others = "".join(
        f'<OtherAbstract Language="{language}"><AbstractText>{text}</AbstractText></OtherAbstract>'
        for language, text in [("fre", "Bonjour."), ("eng", "Hello.")]
    )
    article = ARTICLE_XML.replace("</MedlineCitation>", others + "</MedlineCitation>")
    assert read(article) == read(ARTICLE_XML)
    assert read(re.sub("(?s)<Abstract>.*</Abstract>", "", article))[0].abstract == "Hello."


def test_a_cited_papers_ids_are_not_taken_for_the_articles():
    assert with_element("ELocationID", "").doi is None
    assert with_element("PMID", "").problem == "it has no PMID"


def test_an_invalid_doi_is_dropped():
    assert read(ARTICLE_XML.replace('ValidYN="Y"', 'ValidYN="N"'))[0].doi is None


@pytest.mark.parametrize(
    ("published", "year"), [("1998 Dec-1999 Jan", 1998), ("Spring 2001", 2001), ("99999", None)]
)
def test_the_year_is_found_in_a_free_date(published, year):
    assert with_element("MedlineDate", f"<MedlineDate>{published}</MedlineDate>").year == year


def test_odd_dates_and_long_values_do_not_lose_the_record():
    assert with_element("Month", "<Month>13</Month>").revised is None
    assert len(with_element("Title", f"<Title>{'x' * 100_000}</Title>").journal) == 100_000


def test_a_chapter_and_a_whole_book_have_titles():
    chapter, book = read(article_set(BOOK_XML, BOOK_XML.replace("Hiccups", "")))
    assert (chapter.title, book.title) == ("Hiccups", "Invented Pearls")
    assert chapter.is_book
    assert chapter.sections == (Section("PURPOSE", "", "To describe hiccups."),)


def test_versions_resends_and_deletions_come_in_file_order():
    records = [invented(900000001, version=2), invented(900000001), invented(900000001)]
    deletions = [Deletion(900000001, 2), Deletion(900000005)]
    assert read(to_xml(records, deletions)) == records + deletions


def test_one_bad_deletion_spares_the_others():
    bad, good = read(to_xml([], ["x", 900000001]))
    assert (bad.problem, good) == ("'x' is not a PMID", Deletion(900000001))


def test_the_older_citation_set_is_read():
    citation = re.search("(?s)<MedlineCitation.*</MedlineCitation>", ARTICLE_XML)[0]
    assert read(f"<MedlineCitationSet>{citation}</MedlineCitationSet>") == read(ARTICLE_XML)


def test_joined_documents_and_comments_are_read():
    document = f'<?xml version="1.0"?>\n<!DOCTYPE x PUBLIC "a" "b">{article_set(BOOK_XML)}'
    assert read(f"{document}<!-- {ARTICLE_XML} -->{document}") == read(BOOK_XML) * 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (">900000001</PMID>", ">0</PMID>"),
        (">900000001</PMID>", ">9000000011</PMID>"),
        (">900000001</PMID>", ">٩٩</PMID>"),
        ('Version="1"', 'Version="99999999999"'),
        ("Pain fell", "Pain & fell"),
        ("Pain fell", "Pain&#0;fell"),
        ("Pain fell", "Pain &undeclared; fell"),
        ("Pain fell", "<i>" * 300 + "</i>" * 300),
        ("</ArticleTitle>", ""),
        ("</PubmedArticle>", ""),
        ("<PubmedArticle>", '<PubmedArticle xmlns="urn:other">'),
        (ARTICLE_XML, "<PubmedArticle/>"),
        (ARTICLE_XML, "<ERROR><b>Busy</b></ERROR>"),
    ],
    ids=range(13),
)
def test_a_bad_record_is_reported_and_its_neighbours_are_read(old, new):
    first, bad, last = read(article_set(BOOK_XML, ARTICLE_XML.replace(old, new), ARTICLE_XML))
    assert [first, last] == read(BOOK_XML + ARTICLE_XML)
    assert isinstance(bad, BadRecord)
    assert bad.where.startswith("sample, record 2")


words = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)


@given(st.lists(words, max_size=8).map(" ".join), st.sampled_from(KINDS))
def test_what_is_written_is_read_back(text, kind):
    sections = (Section("METHODS", "", f"{text}."),)
    record = invented(900000001, kind, title=text, sections=sections)
    assert read(to_xml([record])) == [record]
