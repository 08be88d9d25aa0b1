"""One record of PubMed XML as a Publication.

Every path is spelled out from the record's root, so that a cited paper's ids are never taken for
the article's own. Children are looked up in dictionaries, which is several times quicker than find.
"""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date

from lxml.etree import _Element as Element

from evgrade.pubmed.parsing import values
from evgrade.pubmed.parsing.headings import FILLER_LABELS, split_sections
from evgrade.pubmed.publication import Correction, Deletion, Details, Publication, Section

Children = Mapping[str, Element]


def read_article(record: Element) -> Publication:
    """A PubmedArticle, or the bare MedlineCitation of older files."""
    parts = _children(record)
    citation = parts if record.tag == "MedlineCitation" else _children(parts.get("MedlineCitation"))
    article = _children(citation.get("Article"))
    journal = _children(article.get("Journal"))
    journal_info = _children(citation.get("MedlineJournalInfo"))
    issue = _children(journal.get("JournalIssue"))
    data = _children(parts.get("PubmedData"))
    vernacular_title = _text(article.get("VernacularTitle"))
    identity = read_identity(citation.get("PMID"))
    return Publication(
        pmid=identity.pmid,
        version=identity.version,
        title=values.title(_text(article.get("ArticleTitle")), vernacular_title),
        sections=_sections(article.get("Abstract")) or _other_sections(citation),
        year=_year(issue.get("PubDate")),
        doi=values.doi(_dois(data, citation.get("Article"))),
        journal=_text(journal.get("Title")) or _text(journal_info.get("MedlineTA")),
        journal_id=_text(journal_info.get("NlmUniqueID")),
        publication_types=_names(_each(article.get("PublicationTypeList"), "PublicationType")),
        mesh=_names(_each(citation.get("MeshHeadingList"), "DescriptorName")),
        corrections=_corrections(citation.get("CommentsCorrectionsList")),
        registry_ids=values.registry_ids(_accessions(article.get("DataBankList"))),
        revised=_date(citation.get("DateRevised")),
        details=Details(
            authors=_authors(article.get("AuthorList")),
            journal_abbreviations=values.distinct(
                (_text(journal_info.get("MedlineTA")), _text(journal.get("ISOAbbreviation")))
            ),
            volume=_text(issue.get("Volume")),
            issue=_text(issue.get("Issue")),
            pages=_pages(article.get("Pagination")),
            article_number=values.article_number(_locations(article.get("ELocationID"))),
            electronic_date=_date(article.get("ArticleDate")),
            pmcid=_pmcid(data),
            languages=_names(_from(article.get("Language"))),
            vernacular_title=vernacular_title,
        ),
    )


def read_book(record: Element) -> Publication:
    """A PubmedBookArticle or a bare BookDocument: a chapter, or a whole book."""
    parts = _children(record)
    element = record if record.tag == "BookDocument" else parts.get("BookDocument")
    document = _children(element)
    book = _children(document.get("Book"))
    book_title = _text(book.get("BookTitle"))
    identity = read_identity(document.get("PMID"))
    return Publication(
        pmid=identity.pmid,
        version=identity.version,
        title=_text(document.get("ArticleTitle")) or book_title,
        sections=_sections(document.get("Abstract")),
        year=_year(book.get("PubDate")),
        doi=values.doi(
            [*_dois(document, None), *_dois(_children(parts.get("PubmedBookData")), None)]
        ),
        journal=book_title,
        publication_types=_names(_each(element, "PublicationType")),
        is_book=True,
        revised=_date(document.get("DateRevised")),
        details=Details(
            authors=_authors(document.get("AuthorList")) or _authors(book.get("AuthorList")),
            languages=_names(_from(document.get("Language"))),
        ),
    )


def read_identity(pmid: Element | None) -> Deletion:
    """A PMID element's number and version, which is all that a deletion holds."""
    version = None if pmid is None else pmid.get("Version")
    return Deletion(values.pmid(_text(pmid)), values.version(version))


def _children(element: Element | None) -> Children:
    """The first child of each name."""
    return {} if element is None else {child.tag: child for child in reversed(element)}


def _each(element: Element | None, tag: str) -> Iterable[Element]:
    return () if element is None else element.iter(tag)


def _from(first: Element | None) -> Iterable[Element]:
    """An element and its later namesakes."""
    return () if first is None else (first, *first.itersiblings(first.tag))


def _text(element: Element | None) -> str:
    if element is None:
        return ""
    if len(element):
        return values.clean("".join(element.itertext()))  # type: ignore[arg-type]
    return values.clean(element.text)


def _names(elements: Iterable[Element]) -> tuple[str, ...]:
    return values.distinct(map(_text, elements))


def _sections(abstract: Element | None) -> tuple[Section, ...]:
    sections: list[Section] = []
    for part in _each(abstract, "AbstractText"):
        # Upper case, as MEDLINE text prints every label.
        label, text = values.clean(part.get("Label")).upper(), _text(part)
        if label and label not in FILLER_LABELS:
            sections.append(Section(label, values.clean(part.get("NlmCategory")), text))
        else:
            sections.extend(split_sections(text))
    return tuple(sections) if any(section.text for section in sections) else ()


def _other_sections(citation: Children) -> tuple[Section, ...]:
    """An English abstract that someone other than the publisher supplied."""
    for other in _from(citation.get("OtherAbstract")):
        if other.get("Language", "eng") == "eng" and (sections := _sections(other)):
            return sections
    return ()


def _authors(first_list: Element | None) -> tuple[str, ...]:
    lists = (each for each in _from(first_list) if each.get("Type") != "editors")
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
    return values.authors(map(values.clean, people), groups)


def _pages(pagination: Element | None) -> str:
    parts = _children(pagination)
    return _text(parts.get("MedlinePgn")) or "-".join(
        filter(None, (_text(parts.get("StartPage")), _text(parts.get("EndPage"))))
    )


def _locations(first: Element | None) -> Iterator[str]:
    return (_text(location) for location in _from(first) if location.get("EIdType") == "pii")


def _pmcid(data: Children) -> str | None:
    for identifier in _each(data.get("ArticleIdList"), "ArticleId"):
        if identifier.get("IdType") == "pmc":
            return values.pmcid(identifier.text)
    return None


def _year(published: Element | None) -> int | None:
    parts = _children(published)
    return values.year(_text(parts.get("Year")) or _text(parts.get("MedlineDate")))


def _date(element: Element | None) -> date | None:
    parts = _children(element)
    return values.day(*(_text(parts.get(name)) for name in ("Year", "Month", "Day")))


def _dois(data: Children, article: Element | None) -> Iterator[str | None]:
    for identifier in _each(data.get("ArticleIdList"), "ArticleId"):
        if identifier.get("IdType") == "doi":
            yield identifier.text
    for location in _each(article, "ELocationID"):
        if location.get("EIdType") == "doi" and location.get("ValidYN") != "N":
            yield location.text


def _corrections(links: Element | None) -> tuple[Correction, ...]:
    corrections = {
        Correction(kind, values.optional_pmid(link.findtext("PMID")))
        for link in _each(links, "CommentsCorrections")
        if (kind := link.get("RefType", "")) in values.CORRECTION_KINDS.values()
    }
    return values.in_order(corrections)


def _accessions(banks: Element | None) -> Iterator[tuple[str, str]]:
    for bank in _each(banks, "DataBank"):
        name = values.clean(bank.findtext("DataBankName"))
        for number in bank.iter("AccessionNumber"):
            yield name, _text(number)
