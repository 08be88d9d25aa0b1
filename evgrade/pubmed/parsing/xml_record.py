"""One record of PubMed XML as a Publication.

Every path is spelled out from the record's root, so that a cited paper's ids are never taken for
the article's own. Children are looked up in dictionaries, which is several times quicker than find.
"""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date

from lxml.etree import _Element as Element

from evgrade.pubmed.parsing import values
from evgrade.pubmed.parsing.headings import FILLER_LABELS, split_sections
from evgrade.pubmed.publication import Deletion, Details, Publication, RecordLink, Section

Children = Mapping[str, Element]


def read_article(record: Element) -> Publication:
    """Read a PubmedArticle element, or the bare MedlineCitation of older files."""
    parts = _children(record)
    citation = parts if record.tag == "MedlineCitation" else _children(parts.get("MedlineCitation"))
    article = _children(citation.get("Article"))
    journal = _children(article.get("Journal"))
    journal_info = _children(citation.get("MedlineJournalInfo"))
    issue = _children(journal.get("JournalIssue"))
    data = _children(parts.get("PubmedData"))
    vernacular_title = _text(article.get("VernacularTitle"))
    identity = read_pmid_and_version(citation.get("PMID"))
    return Publication(
        pmid=identity.pmid,
        version=identity.version,
        title=values.choose_title(_text(article.get("ArticleTitle")), vernacular_title),
        sections=_abstract_sections(article.get("Abstract")) or _english_other_abstract(citation),
        year=_year(issue.get("PubDate")),
        doi=values.first_doi(_dois(data, citation.get("Article"))),
        journal=_text(journal.get("Title")) or _text(journal_info.get("MedlineTA")),
        journal_id=_text(journal_info.get("NlmUniqueID")),
        publication_types=_distinct_texts(
            _descendants(article.get("PublicationTypeList"), "PublicationType")
        ),
        mesh=_distinct_texts(_descendants(citation.get("MeshHeadingList"), "DescriptorName")),
        corrections=_record_links(citation.get("CommentsCorrectionsList")),
        registry_ids=values.registry_ids(_data_bank_numbers(article.get("DataBankList"))),
        revised=_date(citation.get("DateRevised")),
        details=Details(
            authors=_authors(article.get("AuthorList")),
            journal_abbreviations=values.distinct(
                (_text(journal_info.get("MedlineTA")), _text(journal.get("ISOAbbreviation")))
            ),
            volume=_text(issue.get("Volume")),
            issue=_text(issue.get("Issue")),
            pages=_pages(article.get("Pagination")),
            article_number=values.article_number(_publisher_item_ids(article.get("ELocationID"))),
            electronic_date=_date(article.get("ArticleDate")),
            pmcid=_pmcid(data),
            languages=_distinct_texts(_with_later_siblings(article.get("Language"))),
            vernacular_title=vernacular_title,
        ),
    )


def read_book(record: Element) -> Publication:
    """Read a PubmedBookArticle or a bare BookDocument element: a chapter, or a whole book."""
    parts = _children(record)
    element = record if record.tag == "BookDocument" else parts.get("BookDocument")
    document = _children(element)
    book = _children(document.get("Book"))
    book_title = _text(book.get("BookTitle"))
    identity = read_pmid_and_version(document.get("PMID"))
    return Publication(
        pmid=identity.pmid,
        version=identity.version,
        title=_text(document.get("ArticleTitle")) or book_title,
        sections=_abstract_sections(document.get("Abstract")),
        year=_year(book.get("PubDate")),
        doi=values.first_doi(
            [*_dois(document, None), *_dois(_children(parts.get("PubmedBookData")), None)]
        ),
        journal=book_title,
        publication_types=_distinct_texts(_descendants(element, "PublicationType")),
        is_book=True,
        revised=_date(document.get("DateRevised")),
        details=Details(
            authors=_authors(document.get("AuthorList")) or _authors(book.get("AuthorList")),
            languages=_distinct_texts(_with_later_siblings(document.get("Language"))),
        ),
    )


def read_pmid_and_version(pmid: Element | None) -> Deletion:
    """Read a PMID element's number and version, which is all that a deletion holds."""
    version = None if pmid is None else pmid.get("Version")
    return Deletion(values.parse_pmid(_text(pmid)), values.parse_version(version))


def _children(element: Element | None) -> Children:
    """Map each tag name to the element's first child of that name."""
    return {} if element is None else {child.tag: child for child in reversed(element)}


def _descendants(element: Element | None, tag: str) -> Iterable[Element]:
    return () if element is None else element.iter(tag)


def _with_later_siblings(first: Element | None) -> Iterable[Element]:
    """List an element and its later siblings of the same name."""
    return () if first is None else (first, *first.itersiblings(first.tag))


def _text(element: Element | None) -> str:
    if element is None:
        return ""
    if len(element):
        return values.clean("".join(element.itertext()))  # type: ignore[arg-type]
    text = element.text or ""
    return text if text.isalnum() else values.clean(text)


def _distinct_texts(elements: Iterable[Element]) -> tuple[str, ...]:
    return values.distinct(map(_text, elements))


def _abstract_sections(abstract: Element | None) -> tuple[Section, ...]:
    sections: list[Section] = []
    for part in _descendants(abstract, "AbstractText"):
        # Upper case, as MEDLINE text prints every label.
        label, text = values.clean(part.get("Label")).upper(), _text(part)
        if label and label not in FILLER_LABELS:
            sections.append(Section(label, values.clean(part.get("NlmCategory")), text))
        else:
            sections.extend(split_sections(text))
    return tuple(sections) if any(section.text for section in sections) else ()


def _english_other_abstract(citation: Children) -> tuple[Section, ...]:
    """Read the sections of an English abstract that someone other than the publisher supplied."""
    for other in _with_later_siblings(citation.get("OtherAbstract")):
        if other.get("Language", "eng") == "eng" and (sections := _abstract_sections(other)):
            return sections
    return ()


def _authors(first_list: Element | None) -> tuple[str, ...]:
    lists = (each for each in _with_later_siblings(first_list) if each.get("Type") != "editors")
    people: list[str] = []
    groups: list[str] = []
    for author_list in lists:
        # One pass over the names alone: a call for each author would double the reading time.
        for part in author_list.iter("LastName", "Initials", "Suffix", "CollectiveName"):
            tag = part.tag
            if tag == "LastName":
                people.append(part.text or "")
            elif tag == "CollectiveName":
                groups.append(_text(part))
            elif people:
                people[-1] += f" {part.text or ''}"
    return values.join_authors(map(values.clean, people), groups)


def _pages(pagination: Element | None) -> str:
    parts = _children(pagination)
    return _text(parts.get("MedlinePgn")) or "-".join(
        filter(None, (_text(parts.get("StartPage")), _text(parts.get("EndPage"))))
    )


def _publisher_item_ids(first: Element | None) -> Iterator[str]:
    return (
        _text(location)
        for location in _with_later_siblings(first)
        if location.get("EIdType") == "pii"
    )


def _pmcid(data: Children) -> str | None:
    for identifier in _descendants(data.get("ArticleIdList"), "ArticleId"):
        if identifier.get("IdType") == "pmc":
            return values.parse_pmcid(identifier.text)
    return None


def _year(published: Element | None) -> int | None:
    parts = _children(published)
    return values.first_year(_text(parts.get("Year")) or _text(parts.get("MedlineDate")))


def _date(element: Element | None) -> date | None:
    parts = _children(element)
    try:
        return values.parse_date(_text(parts["Year"]), _text(parts["Month"]), _text(parts["Day"]))
    except KeyError:
        return None


def _dois(data: Children, article: Element | None) -> Iterator[str | None]:
    for identifier in _descendants(data.get("ArticleIdList"), "ArticleId"):
        if identifier.get("IdType") == "doi":
            yield identifier.text
    for location in _descendants(article, "ELocationID"):
        if location.get("EIdType") == "doi" and location.get("ValidYN") != "N":
            yield location.text


def _record_links(links: Element | None) -> tuple[RecordLink, ...]:
    if links is None:
        return ()
    corrections = {
        RecordLink(kind, values.optional_pmid(link.findtext("PMID")))
        for link in _descendants(links, "CommentsCorrections")
        if (kind := link.get("RefType", "")) in values.CORRECTION_KINDS.values()
    }
    return values.sorted_links(corrections)


def _data_bank_numbers(banks: Element | None) -> Iterator[tuple[str, str]]:
    for bank in _descendants(banks, "DataBank"):
        name = values.clean(bank.findtext("DataBankName"))
        for number in bank.iter("AccessionNumber"):
            yield name, _text(number)
