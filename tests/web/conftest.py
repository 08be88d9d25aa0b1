import pytest

from evgrade.web.safety.cookies import SIGN_IN
from tests.support.web import Site


@pytest.fixture
def site(database):
    with Site() as running:
        yield running


@pytest.fixture
def signed_in(site, browser):
    """Gives a page in a browser of its own; with the role None, nobody is signed in.

    Afterwards, no page may have broken the security policy, failed in a script or left the site.
    """
    contexts, complaints = [], []

    def note_message(message):
        if "Content Security Policy" in message.text:
            complaints.append(message.text)

    def note_request(request):
        if not request.url.startswith((site.url, "data:", "blob:")):
            complaints.append(request.url)

    def open_page(role="editor", name=None, **options):
        contexts.append(context := browser.new_context(base_url=site.url, **options))
        context.on("console", note_message)
        context.on("request", note_request)
        context.on("weberror", lambda failure: complaints.append(str(failure.error)))
        if role:
            cookie = {"name": SIGN_IN, "value": site.cookie(role, name), "url": site.url}
            context.add_cookies([cookie])
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert complaints == []
