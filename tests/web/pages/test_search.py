"""Searching items, as people type."""

import html
import re
from itertools import product

import pytest

from evgrade.domain.grading.item_views import ItemQuery, Order
from evgrade.pubmed.publication import Details
from evgrade.services.grading import item_lists
from evgrade.services.workspace import open_workspace
from evgrade.settings import Settings
from tests.support.commands import write
from tests.support.invented.papers import OTHER, PAPER
from tests.support.invented.records import invented

BLOCK = 2**15
WORDINGS = {
    "Rec-1a": "Offer velmarin in Crohn’s disease.",
    "Rec-1b": "Treat nausea/vomiting—early—with “ambrofen”.",
    "Rec-2": "Vaccination studies in MÉNIÈRE disease, after Østergaard, of ≥5 ΒΗΤΑ.",
}
FOUND = {
    "Rec-1a": ["Crohn", "crohn's", "Crohns dis", "velm", "Quill", "quill et al. 2019", PAPER.doi],
    "Rec-1b": ["nausea", "vomit", "early", "ambrofen", "“vomiting”", "Rec-1b"],
    "Rec-2": ["meniere", "Ménière", "vaccinati", "vaccinated", "study", "ostergaard", "βητα"],
}
FOUND["Rec-1a"].append(f"https://pubmed.ncbi.nlm.nih.gov/{PAPER.pmid}/")


@pytest.fixture(params=["C", "en-US"])
def database(request, new_database, home, monkeypatch):
    if request.param == "C":
        url = new_database()
    else:
        url = new_database("template0 LOCALE 'C.utf8' LOCALE_PROVIDER icu ICU_LOCALE 'en-US'")
        with open_workspace(Settings(database_url=url), migrate=True):
            pass
    monkeypatch.setenv("EVGRADE_DATABASE_URL", url)
    return url


def listed(page):
    return list(map(html.unescape, re.findall('class="wording" href="[^"]+">([^<]+)', page.text)))


def test_a_search_finds_what_people_type_under_any_locale(cli, site):
    cli.store(PAPER, OTHER)
    # So many come first that the others have to be found by index.
    rows = [f"filler-{n},{OTHER.pmid},Rest." for n in range(300)]
    rows += [
        f'{name},{(PAPER if name == "Rec-1a" else OTHER).pmid},"{wording}"'
        for name, wording in WORDINGS.items()
    ]
    cli("submit", write("g.csv", "\n".join(["id,pmids,recommendation", *rows])), "--offline")
    viewer = site.client("viewer")

    def found(text, **more):
        return listed(viewer.get("/items", params={"q": text, **more}))

    for more in ({}, {"order": "newest", "collection": "g"}):
        missed = [t for name in FOUND for t in FOUND[name] if found(t, **more) != [WORDINGS[name]]]
        assert missed == []
        assert len(found("Rec-1", **more)) == 2
        assert found("Quill 2018", **more) == found("crohn nausea", **more) == []


@pytest.mark.parametrize("database", ["C"], indirect=True)
def test_a_common_word_with_a_filter_gives_every_match_and_a_count(cli, site):
    cli.store(PAPER)
    # The graded matches lie behind many that lack the word, and many that fail the filter.
    rows = [f"rest-{n},{PAPER.pmid},Rest." for n in range(300)]
    rows += [f"lost-{n},{OTHER.pmid},Offer tablets." for n in range(1100)]
    rows += [f"kept-{n},{PAPER.pmid},Offer tablets {n}." for n in range(30)]
    table = write("g.csv", "\n".join(["id,pmids,recommendation", *rows]))
    grade = cli.rows("grade", table, "--offline", "--no-claim-check")[0]["grade"]
    viewer = site.client("viewer")
    first = viewer.get("/items", params={"q": "tablets", "grade": grade})
    assert listed(first) == [f"Offer tablets {n}." for n in range(25)]
    second = viewer.get(html.unescape(re.search('rel="next" href="([^"]+)', first.text)[1]))
    assert listed(second) == [f"Offer tablets {n}." for n in range(25, 30)]
    assert "30 items match." in first.text
    assert "30 items match." in second.text
    assert "Over 1,000 items match." in viewer.get("/items?q=tablets").text


@pytest.mark.parametrize("database", ["C"], indirect=True)
def test_matches_come_in_order_across_blocks_of_ids(cli, workspace, monkeypatch):
    monkeypatch.setattr(item_lists, "_PAGES_READ_IN_TURN", 1)
    cli.store(PAPER, OTHER)
    by_word, other = ("a", OTHER, "Quills."), ("c", OTHER, "Rest.")
    rare = {4: ("b", PAPER, "Rest."), 40: ("Quill", OTHER, "Rest.")}  # by author, and by id
    wanted = []
    for part, first_id in enumerate([BLOCK - 20, 7 * BLOCK - 1, 2**40]):
        cli.sql(f"SELECT setval(pg_get_serial_sequence('items', 'id'), {first_id})")
        rows = ["id,pmids,recommendation"]
        for n in range(70):
            start, cited, wording = rare.get(n, other if n % 3 else by_word)
            rows.append(f"{start}-{part}-{n},{cited.pmid},{wording}")
            wanted += [f"{start}-{part}-{n}"] * (start != "c")
        cli("submit", write("g.csv", "\n".join(rows)), "--offline")
    with workspace.transaction() as connection:
        for order, collection in product([Order.SUBMITTED, Order.NEWEST], [None, "g"]):
            query, found, after = ItemQuery(collection, "Quill", order=order), [], None
            while not found or after:
                page, after, _ = item_lists.list_items(connection, query, after, 3)
                found += [each.name for each in page]
            assert found == wanted[:: -1 if order is Order.NEWEST else 1]
            assert item_lists.count_matches(connection, query) == len(wanted)


@pytest.mark.parametrize("database", ["C"], indirect=True)
def test_an_item_is_found_by_any_author_of_a_study_that_it_cites(cli, site):
    def by(pmid, *others, **more):
        return invented(pmid, details=Details(authors=("Quill A", *others)), year=2019, **more)

    retracted = {"publication_types": ("Retracted Publication",)}
    trial, fraud = by(900000001, "Löfgren-Okafor AF Jr", "van der Zee MS"), by(900000003, "Hale J")
    cli.store(trial, by(900000002, "Brandt K", **retracted), fraud)
    cli.store(by(900000003, "Hale J", **retracted))
    rows = "id,pmids,recommendation\na,900000001,One.\nb,900000002,Two.\nc,900000003,Three.\n"
    cli("grade", write("g.csv", rows), "--offline", "--no-claim-check")
    viewer = site.client("viewer")

    def found(text):
        return listed(viewer.get("/items", params={"q": text}))

    for text in ("lofgren-okafor", "Van der Zee MS", "Quill and Löfgren 2019"):
        assert found(text) == ["One."]
    assert (found("Brandt"), found("Hale")) == (["Two."], ["Three."])
    assert found("MS") == found("AF") == found("Brandt Hale") == []  # initials are no words
    cli.store(by(900000001, "Lindqvist AF"))
    assert (found("Lindqvist"), found("Löfgren")) == (["One."], [])


def test_a_name_is_found_without_its_apostrophe_or_special_letters(cli, site):
    def by(pmid, *authors):
        return invented(pmid, details=Details(authors=authors), year=2019)

    cli.store(by(900000001, "Strauß K", "O'Brien T"), by(900000002, "Dell’Acqua R", "Kjær S"))
    rows = ["id,pmids,recommendation", "a,900000001,One.", "b,900000002,Two."]
    rows += ["c,900000003,L'Abbé plots of cœliac disease."]
    cli("grade", write("g.csv", "\n".join(rows)), "--offline", "--no-claim-check")
    viewer = site.client("viewer")
    wanted = {
        "One.": ["strauss", "Strauß", "STRAUẞ", "obrien", "O'Brien", "O’Brien T", "brien"],
        "Two.": ["dellacqua", "Dell'Acqua", "kjaer", "Kjær"],
        "L'Abbé plots of cœliac disease.": ["labbe", "l'abbe", "coeliac"],
    }
    for wording, texts in wanted.items():
        assert [
            t for t in texts if listed(viewer.get("/items", params={"q": t})) != [wording]
        ] == []


@pytest.mark.parametrize("database", ["C"], indirect=True)
def test_an_author_is_found_by_the_names_start_and_with_a_word_of_the_item(
    cli, workspace, monkeypatch
):
    monkeypatch.setattr(item_lists, "_PAGES_READ_IN_TURN", 1)
    authors = Details(authors=("Quill A", "Kowalski J", "Acevedo M"))
    cli.store(invented(900000001, details=authors, year=2019, doi="10.5555/k"), OTHER)
    # Many have only the author, or only the word, so that each way of looking has to go on.
    rows = ["id,pmids,recommendation"]
    for n in range(60):
        rows += [f"k{n},900000001,Rest.", f"g{n},{OTHER.pmid},Treat gout."]
        rows += [f"both{n},{'10.5555/k' if n % 20 else 900000001},Treat gout."] * (n % 10 == 0)
    rows += ["rare,900000001,Treat lupus."]
    cli("grade", write("g.csv", "\n".join(rows)), "--offline", "--no-claim-check")

    def found(text, order=Order.SUBMITTED):
        query, names, after = ItemQuery(None, text, order=order), [], None
        with workspace.transaction() as connection:
            while not names or after:
                page, after, _ = item_lists.list_items(connection, query, after, 2)
                if not page:
                    break
                names += [each.name for each in page]
            assert item_lists.count_matches(connection, query) == len(names)
        return names

    assert len(found("Kowal")) == 67
    both = [f"both{n}" for n in range(0, 60, 10)]
    for text in ("Kowalski gout", "gout kowal", "Quill et al. 2019 gout", "Kowalski J, gout"):
        assert found(text) == both
    assert found("Kowalski gout", Order.NEWEST) == both[::-1]
    assert found("Kowalski lupus") == ["rare"]
    assert found("Kowalski asthma") == found("Kowalski 2018 gout") == found("ACE") == []
