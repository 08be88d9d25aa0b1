"""JATS XML: its tables, citations, references and limits."""

import gzip
import json
import re

import pytest

from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from tests.inputs.manuscripts.invented import BASE, rows_of
from tests.support.invented.guidelines import STYLES, Guideline, summary
from tests.support.shared import DATA, needs_shared

DOCTYPE = '<!DOCTYPE article PUBLIC "-//NLM//DTD JATS (Z39.96) v1.2//EN" "JATS.dtd">'
HEADER = "<tr><th>Recommendation</th><th>SORT grade</th></tr>"
LIST = "".join(
    f'<ref id="b{at}"><element-citation publication-type="journal"><name><surname>Abend</surname>'
    f"<given-names>Anna B.</given-names></name><article-title>Trial {at}</article-title><source>"
    f"Invented J</source><year>2020</year><volume>{at}</volume><fpage>1</fpage><lpage>9</lpage>"
    f'<pub-id pub-id-type="pmid">{BASE + at}</pub-id></element-citation></ref>'
    for at in range(1, 7)
)


def cite(ids, shown="x"):
    return f'<xref ref-type="bibr" rid="{ids}">{shown}</xref>'


def article(rows, doctype=DOCTYPE):
    return (
        f'<?xml version="1.0"?>{doctype}<article><back><ref-list>{LIST}</ref-list></back>'
        f"<floats-group><table-wrap><table>{HEADER}{rows}</table></table-wrap></floats-group>"
        "</article>"
    )


@pytest.mark.parametrize("style", STYLES)
def test_jats_gives_the_items_of_the_word_file(read, style):
    guideline = Guideline(style)
    assert summary(read(guideline.jats())) == summary(read(guideline.word()))


@pytest.mark.parametrize(
    ("cell", "wording", "numbers"),
    [
        (f"Offer it [{cite('b1')}&ndash;{cite('b3')}, {cite('b5')}].", "Offer it.", [1, 2, 3, 5]),
        (f"Offer it [{cite('b1')}]-[{cite('b3')}].", "Offer it.", [1, 2, 3]),
        (f"Offer it.{cite('b2', '<sup>2</sup>')}<sup>–</sup>{cite('b4')}", "Offer it.", [2, 3, 4]),
        (f"Offer it ({cite('b2 b6', 'Abend 2020a, b')}).", "Offer it.", [2, 6]),
        (f"Offer it.<sup>{cite('b2', '2–4')}</sup>", "Offer it.", [2, 3, 4]),
        (
            f"Treat &ge;10<sup>5</sup> CFU/mL by day 10{cite('b2')}",
            "Treat ≥10⁵ CFU/mL by day 10",
            [2],
        ),
        (f"Offer it.<sup>c,{cite('b2')},{cite('b3')}</sup>", "Offer it.", [2, 3]),
        (f"Offer it.<sup>[{cite('b1')}–{cite('b3')}],5</sup>", "Offer it.", [1, 2, 3, 5]),
        (f"Offer it.<sup>{cite('b2')}(p4)</sup>", "Offer it.", [2]),
        (f"Treat from 30 kg/m<sup>2,{cite('b3')}</sup>", "Treat from 30 kg/m²", [3]),
        ('Offer it.<xref ref-type="table-fn" rid="f1">1</xref>', "Offer it.", []),
    ],
)
def test_citations_are_read_from_their_links(read, cell, wording, numbers):
    assert rows_of(read(article(f"<tr><td>{cell}</td><td>B</td></tr>"))) == [
        (wording, "B", numbers)
    ]


def test_a_grade_that_spans_rows_is_each_rows(read):
    rows = '<tr><td>Offer it.</td><td rowspan="2">B</td></tr><tr><td>Wait.</td></tr>'
    assert rows_of(read(article(rows))) == [("Offer it.", "B", []), ("Wait.", "B", [])]


def test_a_reference_keeps_its_fields(written):
    first = written(article(""))[0]
    assert first.text == "Abend AB. Trial 1. Invented J. 2020;1:1-9."
    assert (first.pmid, first.title, first.page) == (BASE + 1, "Trial 1", "1")


def test_no_entity_of_the_files_own_is_expanded(read, tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE article [<!ENTITY own SYSTEM "{secret.as_uri()}">]>'
    (item,) = read(article("<tr><td>Offer &own;</td><td>B</td></tr>", doctype))
    assert item.recommendation == "Offer &own;"


@pytest.mark.parametrize("limit", ["JATS_BYTES", "JATS_NODES", "MANUSCRIPT_CELLS"])
def test_each_limit_holds(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="over the limit"):
        read(article(""))


def test_a_cut_off_file_is_refused(read):
    with pytest.raises(InputError, match="damaged or cut-off XML"):
        read(article("")[:-20])


@needs_shared
def test_real_articles_give_every_reference_with_its_pmid(written):
    with gzip.open(DATA / "documents/jats.jsonl.gz") as lines:
        articles = [json.loads(line)["xml"] for line in lines]
    assert len(articles) == 34
    for xml in articles:
        refs = re.findall(r"<ref[ >].*?</ref>", xml, re.DOTALL)
        stated = [re.search(r'<pub-id pub-id-type="pmid">(\d+)', ref) for ref in refs]
        for found, pmid in zip(written(xml), stated, strict=True):
            assert not pmid or found.pmid == int(pmid[1])
