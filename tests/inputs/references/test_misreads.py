"""Exports and citations that could lose a reference, or gain one, without a word."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from evgrade.inputs.citations import parse_citations
from evgrade.inputs.references.identifiers import find_doi, rejoined_dois

ONE, TWO, THREE = 900000001, 900000002, 900000003


def by_title(references):
    known = {"Gout": ONE, "Falls": TWO}
    return [replace(one, pmid=known.get(one.title), doi=None) for one in references]


def test_a_row_without_a_doi_is_matched_in_an_export_with_ids(cited, written):
    content = "ID,Author,Title,Volume,DOI\n7,Ng K,Rash,4.0,10.5555/a\n8,Ng K,Falls,,n/a\n"
    assert cited(content, match=by_title) == {"7": ["10.5555/a"], "8": [TWO]}
    assert [one.text for one in written(content)] == ["Ng K. Rash. 4.", "Ng K. Falls."]


def test_an_items_own_title_is_not_a_reference(cited):
    assert cited("id,title,author,pmids\na,Gout,Ng K,\n", match=by_title) == {"a": []}


@pytest.mark.parametrize(
    "content",
    [
        "ItemId,ShortTitle,Title,Authors,ParentTitle,Year,DOI\n"
        "51,Ng (2019),Gout,Ng K ; Quill AB ; ,Invent Med,2019,\n"
        "52,Ng (2020),Falls,Ng K ; ,Invent Med,2020,\n",
        "Ref ID\tAuthors, Primary\tTitle Primary\tPeriodical Full\tPub Year\tLinks\tPMID\n"
        "51\tNg,K.;Quill,A.B.\tGout\tInvent Med\t2019\t\t\n"
        f"52\tNg,K.\tRash\tInvent Med\t2020\thttps://pubmed.gov/{TWO}\t\n",
    ],
    ids=["EPPI-Reviewer", "RefWorks"],
)
def test_a_review_tools_table_is_a_reference_list(cited, written, content):
    assert cited(content, match=by_title) == {"evidence": [ONE, TWO]}
    assert written(content)[0].text == "Ng K, Quill AB. Gout. Invent Med. 2019."


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("", "TY  - JOUR\nTI  - {}\nDO  - {}\nER  - \n"),
        ("Title,Year,DOI\n", "{},2019,{}\n"),
        ("", "@article{{a, title = {{{}}}, doi = {{{}}}}}\n"),
    ],
    ids=["RIS", "CSV", "BibTeX"],
)
def test_papers_that_share_a_doi_stay_apart(cited, notes, head, row):
    papers = [("Gout", "10.5555/s"), ("Rash", "10.5555/r"), ("RASH.", "10.5555/r")]
    content = head + "".join(row.format(*one) for one in [*papers, ("Falls", "10.5555/S")])
    assert list(cited(content, each=True, match=by_title)) == [str(ONE), "10.5555/r", str(TWO)]
    assert sum("also under another title" in note for note in notes) == 2


def test_a_doi_may_be_shared_with_a_paper_that_has_a_pmid(cited):
    content = f"Title,PMID,DOI\nFalls,,10.5555/s\nRash,{THREE},10.5555/s\n"
    assert cited(content, match=by_title) == {"evidence": [TWO, THREE]}


DOI = f"10.5555/ab.{TWO}"


@given(st.lists(st.tuples(st.integers(0, 50), st.sampled_from("\u200b\u200c\u200e\u2060\xad"))))
def test_invisible_characters_change_no_identifier(marks):
    cell = f"https://doi.org/{DOI}; {ONE}"
    for at, mark in marks:
        cell = cell[:at] + mark + cell[at:]
    assert [one.pmid or one.doi for one in parse_citations(cell)] == [DOI, ONE]
    assert find_doi(f"Ng K. Gout. {cell}") == DOI


def test_an_invisible_character_between_whole_pmids_is_a_gap():
    assert [one.pmid for one in parse_citations(f"{ONE}\u200b{TWO}")] == [ONE, TWO]


@pytest.mark.parametrize("cell", ["10.5555/im.2019. 4417", "doi:10.5555/im-2020-\n9004417"])
def test_the_end_of_a_broken_doi_is_not_a_pmid(cell):
    with pytest.raises(InputError, match="one DOI with a space in it"):
        parse_citations(cell)


@given(st.integers(3, 29))
def test_a_doi_that_is_broken_anywhere_can_be_rejoined(at):
    doi = "10.5555/s1111-2222(18)30412-77"
    text = "Ng K. Gout. 2018. doi:{}. Epub 2018 May 3."
    found = dict(rejoined_dois(text.format(f"{doi[:at]} {doi[at:]}")))
    assert found == {doi: text.format(doi)}


def test_bibtex_comments_are_skipped_but_not_a_values_percent(written):
    found = written(
        f"% @article{{gone,\n%  pmid = {THREE},\n% }}\n"
        "@article{a, % by hand, {unclosed\n  title = {Gout in 5\n % of men}, % checked\n"
        f'  % pmid = {THREE},\n  journal = "A % B",\n  pmid = {ONE}\n}}\n'
        f"@comment{{\n@article{{old, pmid = {THREE}}}\n}}\n"
        f"@article{{b%20c, pmid = {TWO}}} % @article{{old, pmid = {THREE}}}\n"
    )
    assert [one.pmid for one in found] == [ONE, TWO]
    assert (found[0].title, found[0].journal) == ("Gout in 5 % of men", "A % B")


def test_bibtex_keeps_its_symbols(written):
    (found,) = written(
        r"@article{a, title = {Dose{\textendash}response of \textit{$\beta$}-blockers at "
        r"{\textless}5\,{\textmu}g, age $\geq$65, in Ng{\textquoteright}s {\upalpha} \$3 trial},"
        r" year = 2019, volume = 4, pages = {11{\textendash}19},"
        r" doi = {10.5555/a\textunderscore{}1}}"
    )
    assert found.title == "Dose–response of β-blockers at <5 µg, age ≥65, in Ng’s α $3 trial"
    assert (found.text[-13:], found.doi) == ("2019;4:11-19.", "10.5555/a_1")


ITEMS = [{"id": str(pmid), "type": "article-journal", "PMID": pmid} for pmid in (ONE, TWO)]


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    ("value", "pmids"),
    [
        ({"title": "My paper", "references": ITEMS}, [ONE, TWO]),
        ({"status": "ok", "message": {"items": ITEMS}}, [ONE, TWO]),
        ({item["id"]: item for item in ITEMS}, [ONE, TWO]),
        (ITEMS[0], [ONE]),
    ],
)
def test_csl_items_may_stand_in_an_object(cited, value, pmids, indent):
    text = json.dumps(value, indent=indent)
    assert cited(text) == cited(f"```json\n{text}\n```\n") == {"evidence": pmids}


def test_json_lines_with_csl_keys_keep_their_ids(cited):
    assert cited("\n".join(map(json.dumps, ITEMS))) == {str(ONE): [ONE], str(TWO): [TWO]}


@pytest.mark.parametrize("column", ["Recommendation", "question"])
def test_ids_are_made_of_a_tables_wording(cited, column):
    content = (
        f"{column},Grade,PMIDs\nOffer velmarin.,A,{ONE}\nAvoid rest,C,\n"
        f"Offer  velmarin.,,{TWO}\nOffer velmarin?,B,{THREE}\n"
    )
    assert cited(content) == {
        "offer-velmarin": [ONE, TWO],
        "avoid-rest": [],
        "offer-velmarin-2": [THREE],
    }


def test_a_table_without_ids_needs_wording_in_every_row_and_has_a_limit(read, monkeypatch):
    with pytest.raises(InputError, match="line 3: the row has no wording"):
        read(f"recommendation,pmids\nRest,{ONE}\n,{TWO}\n")
    monkeypatch.setattr(limits, "MANUSCRIPT_ROWS", 1)
    with pytest.raises(InputError, match=r"line 3: .* limit of 1 items"):
        read(f"recommendation,pmids\nRest,{ONE}\nWalk,{TWO}\n")
