"""Invented PubMed records, and their XML. No real article has these PMIDs, drugs or journals."""

import random
from dataclasses import replace
from datetime import date

from lxml import etree
from lxml.builder import E

from evgrade.pubmed.publication import Publication, Section, surname

_DRUGS = ("velmarin", "tospiride", "quenzolol", "dorlaxetine", "ambrofen", "nirvastane", "pelzomab")
_CONDITIONS = ("migraine", "heart failure", "asthma", "low back pain", "gout", "depression")
_OUTCOMES = ("mortality", "hospital admission", "pain", "relapse", "symptom recurrence")
_JOURNALS = ("Invented Medicine", "Invented Family Practice", "Invented Clinical Research")

# kind: (title, publication types, MeSH, (label, text)...)
_TEMPLATES = {
    "rct": (
        "{Drug} versus placebo for {condition}: a randomized controlled trial.",
        ("Randomized Controlled Trial",),
        ("Double-Blind Method",),
        ("BACKGROUND", "Whether {drug} helps adults with {condition} is unknown."),
        (
            "METHODS",
            "In this double-blind trial we randomly assigned {n} patients with {condition} to "
            "{drug} or placebo, with concealed allocation. The primary outcome was {outcome} at "
            "{months} months. Analysis was by intention to treat.",
        ),
        ("RESULTS", "{Drug} significantly reduced {outcome} compared with placebo {effect}."),
        ("CONCLUSIONS", "{Drug} reduced {outcome} in patients with {condition}."),
    ),
    "systematic_review": (
        "{Drug} for {condition}: a systematic review and meta-analysis.",
        ("Meta-Analysis", "Systematic Review"),
        ("Randomized Controlled Trials as Topic",),
        ("OBJECTIVES", "To assess the effect of {drug} on {outcome} in {condition}."),
        ("METHODS", "We searched MEDLINE, Embase and CENTRAL for randomised controlled trials."),
        (
            "RESULTS",
            "We included {k} trials with {n} participants, at low risk of bias. {Drug} "
            "significantly reduced {outcome} {effect}. Results were consistent across trials.",
        ),
        ("CONCLUSIONS", "High-quality evidence shows that {drug} reduces {outcome}."),
    ),
    "cohort": (
        "{Drug} use and {outcome} in {condition}: a cohort study.",
        ("Observational Study",),
        ("Cohort Studies", "Retrospective Studies"),
        ("OBJECTIVE", "To examine the association of {drug} with {outcome}."),
        (
            "METHODS",
            "In this retrospective cohort study, {n} patients with {condition} were followed "
            "for {months} months.",
        ),
        ("RESULTS", "Use of {drug} was associated with lower {outcome} {effect}."),
        ("CONCLUSIONS", "{Drug} may reduce {outcome}, but confounding cannot be excluded."),
    ),
    "case_report": (
        "{Drug} for refractory {condition}: a case report.",
        ("Case Reports",),
        (),
        (
            "",
            "We report the case of a {age}-year-old woman with refractory {condition}. She was "
            "given {drug} and had improved after {months} months.",
        ),
    ),
    "narrative_review": (
        "Managing {condition}: an overview.",
        ("Review",),
        (),
        (
            "",
            "Many adults live with {condition}. This review discusses its causes and treatment, "
            "drawing on {age} years of experience. Experts often recommend {drug}.",
        ),
    ),
    "protocol": (
        "{Drug} for {condition}: study protocol for a randomised controlled trial.",
        ("Clinical Trial Protocol",),
        (),
        ("BACKGROUND", "The effect of {drug} on {condition} has not been tested."),
        (
            "METHODS",
            "We will randomly assign {n} patients to {drug} or placebo. The primary outcome "
            "will be {outcome} at {months} months.",
        ),
    ),
}
KINDS = tuple(_TEMPLATES)


def invented(pmid, kind="rct", **overrides):
    """The same arguments always give the same record."""
    title, types, mesh, *sections = _TEMPLATES[kind]
    chance = random.Random(pmid)
    drug, journal = chance.choice(_DRUGS), chance.randrange(len(_JOURNALS))
    risk = chance.uniform(0.55, 0.8)
    words = {
        "drug": drug,
        "Drug": drug.capitalize(),
        "condition": chance.choice(_CONDITIONS),
        "outcome": chance.choice(_OUTCOMES),
        "n": chance.randrange(200, 5000),
        "k": chance.randrange(5, 30),
        "age": chance.randrange(20, 80),
        "months": chance.choice((6, 12, 24, 36)),
        "effect": f"(relative risk {risk:.2f}, 95% CI {risk - 0.12:.2f} to {risk + 0.14:.2f})",
    }
    publication = Publication(
        pmid=pmid,
        title=title.format(**words),
        sections=tuple(Section(label, "", text.format(**words)) for label, text in sections),
        year=chance.randrange(1995, 2024),
        doi=f"10.5555/invented.{pmid}",
        journal=_JOURNALS[journal],
        journal_id=f"99900000{journal}",
        publication_types=("Journal Article", *types),
        mesh=("Humans", words["condition"].title(), *mesh),
        revised=date(2024, 1, 15),
    )
    return replace(publication, **overrides)


def to_xml(publications, deletions=()):
    """A PubmedArticleSet. `deletions` holds Deletion values or PMIDs."""
    root = E.PubmedArticleSet(*(_book(p) if p.is_book else _article(p) for p in publications))
    if deletions := list(deletions):
        root.append(E.DeleteCitation(*map(_pmid, deletions)))
    return etree.tostring(root, xml_declaration=True, encoding="utf-8", pretty_print=True)


def _pmid(record):
    return E.PMID(str(getattr(record, "pmid", record)), Version=str(getattr(record, "version", 1)))


def _article(p):
    citation = E.MedlineCitation(
        _pmid(p),
        *_revised(p),
        E.Article(
            E.Journal(E.JournalIssue(*_issue(p.details), _published(p)), E.Title(p.journal)),
            E.ArticleTitle(p.title),
            *_details(p.details),
            *_abstract(p),
            *_registrations(p),
            E.PublicationTypeList(*map(E.PublicationType, p.publication_types)),
        ),
        E.MedlineJournalInfo(
            *map(E.MedlineTA, p.details.journal_abbreviations[:1]), E.NlmUniqueID(p.journal_id)
        ),
    )
    if p.corrections:
        links = (
            E.CommentsCorrections(*([_pmid(pmid)] if pmid else []), RefType=kind)
            for kind, pmid in p.corrections
        )
        citation.append(E.CommentsCorrectionsList(*links))
    if p.mesh:
        citation.append(E.MeshHeadingList(*(E.MeshHeading(E.DescriptorName(m)) for m in p.mesh)))
    return E.PubmedArticle(citation, E.PubmedData(_ids(p)))


def _book(p):
    document = E.BookDocument(
        _pmid(p),
        _ids(p),
        E.Book(E.BookTitle(p.journal), _published(p)),
        E.ArticleTitle(p.title),
        E.AuthorList(*map(_author, p.details.authors), Type="authors"),
        *map(E.PublicationType, p.publication_types),
        *_abstract(p),
        *_revised(p),
    )
    return E.PubmedBookArticle(document)


def _issue(details):
    return E.Volume(details.volume), E.Issue(details.issue)


def _details(details):
    yield E.Pagination(E.MedlinePgn(details.pages))
    yield E.ELocationID(details.article_number, EIdType="pii")
    yield E.AuthorList(*map(_author, details.authors))
    yield from map(E.Language, details.languages)
    yield E.VernacularTitle(details.vernacular_title)
    if details.electronic_date:
        year, month, day = details.electronic_date.isoformat().split("-")
        yield E.ArticleDate(E.Year(year), E.Month(month), E.Day(day), DateType="Electronic")


def _author(name):
    last_name = surname(name)
    if last_name != name:
        return E.Author(E.LastName(last_name), E.Initials(name.removeprefix(last_name).strip()))
    return E.Author(E.CollectiveName(name))


def _published(p):
    return E.PubDate(E.Year(str(p.year or "")))


def _revised(p):
    if p.revised:
        year, month, day = p.revised.isoformat().split("-")
        yield E.DateRevised(E.Year(year), E.Month(month), E.Day(day))


def _abstract(p):
    if p.sections:
        abstract = E.Abstract()
        for label, category, text in p.sections:
            attributes = {"Label": label, "NlmCategory": category}
            abstract.append(E.AbstractText(text, {k: v for k, v in attributes.items() if v}))
        yield abstract


def _registrations(p):
    if p.registry_ids:
        numbers = E.AccessionNumberList(*map(E.AccessionNumber, p.registry_ids))
        yield E.DataBankList(E.DataBank(E.DataBankName("ClinicalTrials.gov"), numbers))


def _ids(p):
    doi = [E.ArticleId(p.doi, IdType="doi")] if p.doi else []
    pmcid = [E.ArticleId(p.details.pmcid, IdType="pmc")] if p.details.pmcid else []
    return E.ArticleIdList(E.ArticleId(str(p.pmid), IdType="pubmed"), *doi, *pmcid)
