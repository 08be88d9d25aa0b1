"""Every output, with every citation status in first place."""

import docx
import openpyxl
import pytest

from evgrade.domain.grading.results import CitationStatus
from evgrade.reports.html.report import write_report
from evgrade.reports.results.writing import write_results
from evgrade.reports.studies.writing import write_studies
from evgrade.reports.summary import summarise_results
from evgrade.reports.tables.rows import FORMATS
from evgrade.reports.word.audit import write_audit
from tests.reports.invented import cited, cover, load_studies
from tests.reports.reading import sections_of, table_rows

OUTPUTS = ("report.html", "audit.docx", "studies.ris")
OUTPUTS += tuple(f"{name}.{format}" for name in ("results", "studies") for format in FORMATS)


def written(results, out):
    format = out.suffix[1:]
    if out.stem == "results":
        write_results(results, format, out)
    elif out.stem == "studies":
        write_studies(results, load_studies, format, out)
    elif out.stem == "report":
        write_report(out, cover(), summarise_results(results, load_studies))
    else:
        write_audit(out, cover(), summarise_results(results, load_studies), [])
        document = docx.Document(out)
        return str([sections_of(document), *map(table_rows, document.tables)])
    if format == "xlsx":
        return str(list(openpyxl.load_workbook(out).active.values))
    return out.read_text()


@pytest.mark.parametrize("name", OUTPUTS)
def test_each_status_may_come_first_and_is_accounted_for(tmp_path, result, name):
    firsts = [cited(number, status) for number, status in enumerate(CitationStatus, 1)]
    results = [result(f"alone {n}", None, citations=[one]) for n, one in enumerate(firsts)]
    results += [result(str(n), citations=[one, cited(99)]) for n, one in enumerate(firsts)]
    text = " ".join(written(results, tmp_path / name).replace("_", " ").split())
    for entry in firsts:
        assert (entry.author_year or entry.citation) in text
        assert entry.status == "used" or entry.status.replace("_", " ") in text
