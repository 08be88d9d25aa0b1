import pytest

from evgrade.reports.html.report import write_report
from evgrade.reports.summary import summarise_results
from tests.reports.invented import cover, load_studies


@pytest.fixture
def show(browser, tmp_path):
    """Open a report, and afterwards check that it asked for nothing and broke no policy."""
    page, complaints, requests = browser.new_page(has_touch=True), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("request", lambda request: requests.append(request.url))
    path = tmp_path / "report.html"

    def open_report(results, **model):
        write_report(path, cover(**model), summarise_results(results, load_studies))
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert (complaints, requests) == ([], [path.as_uri()])
