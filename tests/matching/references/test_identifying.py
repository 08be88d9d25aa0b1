from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.references import WrittenReference
from evgrade.matching.references import keys
from evgrade.matching.references.identifying import identify
from evgrade.matching.references.parts import split_reference
from evgrade.matching.references.text import normalise_reference
from evgrade.pubmed.publication import NO_DETAILS
from tests.support.invented.papers import (
    CITED,
    ERRATUM,
    LETTER,
    LOOK_ALIKES,
    OTHER,
    PAPER,
    REPLY,
    TITLE,
    VERSIONS,
    variant,
)

MAIN_TITLE = TITLE.partition(":")[0]
STYLES = {
    "vancouver": CITED,
    "apa": f"Quill, A. B., Ng, K., & Østby, C. (2019). {TITLE.title()}. "
    "The Invented Journal of Family Practice, 12(3), 101–109.",
    "harvard": f"Quill, A.B. et al. (2019) ‘{TITLE}’, Invent. Fam. Pract., 12, pp. 101–109.",
    "nature": f"Quill, A. B. et al. {TITLE}. Invent. Fam. Pract. 12, 101–109 (2019).",
    "ieee": f"A. B. Quill and K. Ng, “{TITLE},” Invent Fam Pract, vol. 12, no. 3, pp. 101-109, "
    "Mar. 2019.",
    "short form": "Invent Fam Pract. 2019 Mar 4;12(3):101-9",
    "no title": "Quill AB, et al. Invent Fam Pract 2019;12:101",
    "british": CITED.replace("randomized", "randomised"),
    "pdf": "QuillAB,NgK,Ostby C.Velmarin versus pla- cebo for type2 gout inolder men:a random-ized "
    "controlled trial.InventFamPract.2019;12(3):101–109.",
    "shortened": CITED.replace(TITLE, MAIN_TITLE),
    "cut off": CITED.replace(TITLE, "Velmarin versus placebo for type 2 gout.."),
    "ahead of print": f"Quill AB. {TITLE}. Invent Fam Pract. 2018 Nov 3. [Epub ahead of print]",
    "online first": f"Quill AB. {TITLE}. Invent Fam Pract. Published online December 3, 2018.",
    "group": CITED.replace("Quill AB, Ng K, Østby C", "The VELM Study Group"),
    "with its erratum": CITED.replace(
        "trial.", "trial [published correction appears in Invent Fam Pract. 2019;12(3):512]."
    ),
    "with a comment": f"{CITED} Comment in: Invent Fam Pract. 2019;12(3):340.",
}


def matched(text, records, **identifiers):
    return identify(WrittenReference(1, text, **identifiers), records)


@pytest.mark.parametrize("style", STYLES)
def test_a_paper_is_told_from_its_look_alikes(style):
    assert matched(STYLES[style], [*LOOK_ALIKES, OTHER, PAPER]).pmid == PAPER.pmid


@pytest.mark.parametrize("style", STYLES)
def test_no_look_alike_is_taken_for_a_paper_that_is_absent(style):
    for record in (*LOOK_ALIKES, OTHER):
        assert matched(STYLES[style], [record]).pmid is None, record.pmid


@pytest.mark.parametrize("style", STYLES)
def test_a_probe_leads_to_the_papers_keys(style):
    text, (title, place) = normalise_reference(STYLES[style]), keys.keys_of(PAPER)
    assert any(title.startswith(probe.prefix) for probe in keys.title_probes(text)) or any(
        place.startswith(probe.prefix) for probe in keys.volume_page_probes(text)
    )


@pytest.mark.parametrize(
    ("text", "record"),
    [
        (f"Marsh D. {TITLE}. Invent Fam Pract. 2019;12(3):340.", LETTER),
        (f"Quill AB. {TITLE}. Invent Fam Pract. 2019;12(3):340-1.", REPLY),
        (f"Quill AB. Erratum: {TITLE}. Invent Fam Pract. 2019;12(3):512.", ERRATUM),
    ],
    ids=["letter", "reply", "erratum"],
)
def test_a_paper_about_a_paper_is_not_that_paper(text, record):
    assert matched(text, [PAPER, *LOOK_ALIKES]).pmid == record.pmid
    assert matched(text, [PAPER]).pmid is None


def test_a_longer_title_is_another_paper():
    sequel = f"Quill AB. {TITLE}, and its ten-year extension. Invent Fam Pract. 2020."
    assert matched(sequel, [PAPER]).pmid is None


def test_each_version_of_a_cochrane_review_is_its_own():
    old, new = VERSIONS
    cited = "Marsh D. Velmarin for acute gout. Cochrane Database Syst Rev. {}CD900001."
    assert matched(cited.format("2008;(2):"), VERSIONS).pmid == old.pmid
    assert matched(cited.format("2014, Issue 7. Art. No.: "), VERSIONS).pmid == new.pmid
    assert matched(cited.format("2008;(2):"), [new]).pmid is None
    assert matched(cited.format("2014;(1):"), [new]).pmid is None
    assert matched(cited.format("2014;(7):"), [new], doi=old.doi).pmid is None
    undated = matched(cited.format(""), VERSIONS)
    assert (undated.status, {each.pmid for each in undated.candidates}) == (
        "ambiguous",
        {old.pmid, new.pmid},
    )


def test_the_short_form_needs_the_journal_the_issue_and_one_paper_on_the_page():
    assert matched("Eur Invent Fam Pract. 2019;12(3):101-9", [PAPER]).pmid is None
    assert matched("Invent Fam Pract. 2019;12 Suppl 1:101-9", [PAPER]).pmid is None
    assert matched("Invent Fam Pract. 2019;12(4):101-9", [PAPER]).pmid is None
    assert matched("Invent Fam Pract. 2019;12(3):340", [LETTER, REPLY]).status == "ambiguous"


def test_a_record_without_details_is_found_by_title_journal_and_year():
    bare = replace(PAPER, journal="Invented family practice", details=NO_DETAILS)
    assert matched(CITED, [bare]).pmid == PAPER.pmid
    assert matched(CITED.replace("2019", "2016"), [bare]).pmid is None


def test_a_title_in_the_original_language():
    title = "La velmarine contre placebo dans la goutte du sujet âgé"
    record = variant(900000020, title="[Velmarin in gout].", vernacular_title=f"{title}.")
    assert matched(f"Quill AB. {title}. Invent Fam Pract 2019.", [record]).pmid == record.pmid


@pytest.mark.parametrize("wrong", [OTHER, LETTER, REPLY, ERRATUM], ids=lambda record: record.pmid)
@pytest.mark.parametrize("name", ["pmid", "doi"])
def test_another_papers_identifier_is_reported(name, wrong):
    identifier = {name: getattr(wrong, name)}
    found = matched(CITED, [PAPER, wrong], **identifier)
    assert (found.pmid, found.wrong_identifier) == (PAPER.pmid, True)
    said = {"pmid": "Its PMID, {}, belongs to another paper (", "doi": "Its DOI belongs to PMID {}"}
    assert said[name].format(wrong.pmid) in found.note
    alone = matched(CITED, [wrong], **identifier)
    assert (alone.pmid, alone.status, alone.wrong_identifier) == (None, "ambiguous", True)


@pytest.mark.parametrize(
    "text",
    ["PMID: 900000001", "900000001", "Quill 2019, PMID 900000001", CITED.replace("101-9", "110-9")],
)
def test_an_identifier_decides_where_nothing_speaks_against_it(text):
    found = matched(text, [PAPER], pmid=PAPER.pmid)
    assert (found.pmid, found.note) == (PAPER.pmid, None)


def test_identifiers_that_disagree_or_are_shared():
    assert matched("", [PAPER, OTHER], pmid=PAPER.pmid, doi=OTHER.doi).status == "ambiguous"
    sharing = [PAPER, replace(ERRATUM, doi=PAPER.doi)]
    assert matched(CITED, sharing, doi=PAPER.doi).pmid == PAPER.pmid
    assert not matched(CITED, [PAPER], doi=PAPER.doi[:-4]).wrong_identifier


@pytest.mark.parametrize(
    ("text", "outside"),
    [
        ("Quill AB. A Handbook of Gout. 3rd ed. Nowhere: Invented House; 2011.", True),
        ("Ng K. Gout. In: Quill AB, editor. Joints. Nowhere: Invented House; 2011. p. 9-21.", True),
        ("Invented Agency. Gout. Accessed May 3, 2021. https://example.org/gout", True),
        (f"{CITED} https://example.org/paper", False),
        ("Quill AB. Gout. Invent Fam Pract. 2011. https://doi.org/10.5555/x", False),
        (STYLES["ahead of print"], False),
        ("Ng K. Joints. Boca Raton (FL): W.B. Invented & Sons; 2011.", True),
        ("Invented Agency. Gout. Updated May 2020. https://example.org/gout", True),
        ("Ng K. Gout at home. Invented Blog. 2020. https://example.org/gout", True),
        ("Quill AB. Velmarin for gout: a randomised trial. Gout Today, 2019.", False),
        ("Quill AB. Velmarin for gout. Rheumatica. 2019. https://example.org/4", False),
        ("Gout Study Group. Velmarin for gout. Gout Care. 2019. https://example.org/4", False),
        ("Quill AB. Velmarin for gout. Invent Med. Invented Publishing Group; 2019.", False),
        ("Gout Society. A classification of gout, 3rd edition. Rheumatica. 2018.", False),
        (
            "Marsh D. Velmarin for acute gout. Cochrane Database Syst Rev. 2014;(7):CD900001. "
            "Accessed May 3, 2021. https://example.org/cdsr/gout",
            False,
        ),
    ],
)
def test_books_and_web_pages_are_outside_pubmed(text, outside):
    found = matched(text, [])
    assert (found.status, found.outside_pubmed) == ("no_match", outside)


@pytest.mark.parametrize("style", ["vancouver", "apa", "harvard", "nature", "ieee"])
def test_the_parts_that_ncbi_is_asked_for(style):
    title, journal, place = split_reference(normalise_reference(STYLES[style]))
    assert title.lower() == TITLE.lower()
    assert journal in ("Invent Fam Pract", "The Invented Journal of Family Practice")
    assert (place.year, place.volume, place.page, place.last_page) == (2019, "12", "101", "109")


@given(st.sets(st.integers(0, len(TITLE))), st.sets(st.integers(0, len(TITLE))))
def test_spaces_lost_and_words_broken_in_a_title_change_nothing(lost, broken):
    title = "".join(
        ("" if letter == " " and at in lost else letter) + ("- " if at in broken else "")
        for at, letter in enumerate(TITLE)
    )
    assert matched(CITED.replace(TITLE, title), [PAPER, *LOOK_ALIKES]).pmid == PAPER.pmid


@given(st.text(), st.text(), st.integers(0, len(CITED)))
def test_any_text_and_any_title_can_be_compared(noise, title, at):
    record = variant(900000020, title=title, pages=noise, volume=noise, authors=(noise,))
    keys.keys_of(record)
    for text in (noise, title, CITED[:at] + noise):
        (
            keys.title_probes(normalise_reference(text)),
            keys.volume_page_probes(normalise_reference(text)),
        )
        assert matched(text, [record, OTHER]).pmid != OTHER.pmid


@pytest.mark.parametrize(("year", "status"), [(2018, "ambiguous"), (2019, "matched")])
def test_a_yearly_edition_is_not_last_years_in_press(year, status):
    title = "Standards of medical care in the treatment of gout"
    cited = WrittenReference(1, f"Quill AB. {title}. Invent Fam Pract. {year}.")
    assert identify(cited, [variant(900000010, title=f"{title}--2019.")]).status == status


AHEAD_OF_PRINT = [
    "Invent Fam Pract. 2018;25:1–4.",
    "Invent Fam Pract. 2019;12:1-9.",
    "Invent Fam Pract, 00, 1-11 (2018).",
    "Invent Fam Pract 2017;0(0):1-9.",
    "Invent Fam Pract. 2018;000:000–000.",
    "Invent Fam Pract. 2018;xxx(xxxx):xxx.",
    "Invent Fam Pract. 2018;25.",
    "Invent Fam Pract Published Online First: 25 November 2018.",
    "Invent Fam Pract. Published online: 2018-11-25.",
    "Invent Fam Pract. 2018 Nov 25:S1111-2222(18)30183-5. Online ahead of print.",
    "[published online ahead of print, 2018 Nov 25]. Invent Fam Pract. 2018;1-9.",
]
ONLINE_FIRST = variant(900000001, electronic_date=date(2018, 11, 25))


@pytest.mark.parametrize("source", AHEAD_OF_PRINT)
def test_a_paper_is_found_by_the_numbers_that_it_had_before_print(source):
    text = f"Quill AB, Ng K. {TITLE}. {source}"
    assert matched(text, [*LOOK_ALIKES, ONLINE_FIRST]).pmid == PAPER.pmid
    assert [matched(text, [record]).pmid for record in LOOK_ALIKES] == [None] * len(LOOK_ALIKES)


def test_a_made_up_volume_may_follow_a_year_that_stands_before_the_title():
    text = f"Quill, A. B. (2018). {TITLE}. Invent Fam Pract, 25, 1–9."
    assert matched(text, [PAPER]).pmid == PAPER.pmid


@pytest.mark.parametrize(
    ("source", "record"),
    [
        ("2018;11:1-9", PAPER),  # last year's report of that name
        ("2018;25:41-49", PAPER),
        ("2019;25 Suppl 1:1-4", PAPER),
        ("2018;25:1-9", variant(900000020, pages="340-1")),  # the authors' note on it
        ("2018;25:1-9", variant(900000020, authors=("Marsh D",))),
        ("2020;25:1-9", PAPER),
    ],
)
def test_numbers_that_may_be_real_are_not_explained_away(source, record):
    assert matched(f"Quill AB. {TITLE}. Invent Fam Pract. {source}.", [record]).pmid is None
