import re
from dataclasses import replace
from html import unescape

from tests.support.commands import EXAMPLE, write
from tests.support.invented.records import invented
from tests.support.pages import assert_presentable, click, heading, listed, press, said
from tests.web.pages.conftest import FIRST, TRIALS

YELLOW = "rgb(255, 233, 77)"


def test_a_viewer_goes_from_a_collection_to_the_words_behind_a_finding(cli, signed_in):
    cli("models", "promote", "sort-rules")
    cli("grade", *EXAMPLE, "--collection", "Spring issue")
    cli("labels", "set", "falls", "C", "--by", "Ann", "--why", "Confounded.")
    page = signed_in("viewer")
    page.goto("/")
    assert "A 3 B 2 C 3 1 ungradable" in said(page)
    assert_presentable(page)
    click(page, "Spring issue", "link")
    assert len(listed(page)) == 9
    assert_presentable(page)

    page.get_by_role("combobox", name="Grade", exact=True).select_option("C")
    page.get_by_label("Order").select_option("Newest first")
    page.get_by_label("Search").fill("consider")
    press(page, "Enter")
    assert page.url.endswith("/items?collection=Spring+issue&q=consider&grade=C&order=newest")
    page.reload()
    assert listed(page) == ["Consider nirvastane to lower cholesterol."]
    page.goto("/items?show=decided")
    click(page, "Avoid quenzolol", "link")
    assert "Ann chose C: Confounded." in said(page)
    history = page.locator(".history li").all_inner_texts()
    assert [entry.split()[0] for entry in history] == ["Ann", "Graded", "Submitted"]
    assert page.locator("main form[method=post], a[data-correct]").count() == 0
    assert_presentable(page)

    page.goto("/items?q=900000102")
    click(page, "Offer velmarin", "link")
    assert page.get_by_label("The model's probabilities").get_by_role("listitem").count() == 3
    with page.expect_navigation():
        page.locator("#study-900000102").get_by_text("What else cites it").click()
    assert listed(page) == ["Offer velmarin after an ischaemic stroke."]
    page.locator("[data-finding=sample_size] summary").click()
    source = page.locator("mark[data-supports~=sample_size]")
    assert "6,204" in source.inner_text()
    assert source.evaluate("mark => getComputedStyle(mark).backgroundColor") == YELLOW
    assert_presentable(page)
    click(page, "Jobs", "link")
    assert heading(page) == "Jobs"
    assert "9 of 9" in said(page)
    assert_presentable(page)


def test_text_from_files_and_records_stays_text(cli, signed_in):
    marked = "<img src=x>\"'&{{7*7}}"
    cli.store(replace(TRIALS[0], title=marked))
    row = ",".join(f'"{cell.replace(chr(34), chr(34) * 2)}"' for cell in (marked, marked, marked))
    items = write("odd.csv", f"id,recommendation,note,pmids\n{row},{FIRST}\n")
    name = f"{marked}/?#{'x' * 80}"
    cli("grade", items, "--offline", "--collection", name)
    cli("labels", "set", marked, "C", "--by", marked, "--why", marked)
    page = signed_in()
    page.goto("/")
    click(page, name, "link")
    tabs = page.get_by_label("This collection").get_by_role("link")
    addresses = [tab.get_attribute("href") for tab in tabs.all()]
    for address in ("/", *addresses, "/items/1", "/review/1", f"/studies/{FIRST}", "/jobs/1"):
        assert page.goto(address).ok
        assert marked in said(page), address
        assert page.locator("main img").count() == 0


def test_long_lists_come_a_page_at_a_time(cli, site):
    records = [invented(FIRST + n) for n in range(30)]
    cli.store(*records)
    rows = [f"item-{n} {FIRST}" for n in range(30)]
    rows[0] = "item-0 " + " ".join(str(record.pmid) for record in records)
    cli("grade", write("many.txt", "\n".join(rows)), "--offline")
    viewer = site.client("viewer")

    def every(address, pattern, onward):
        found = []
        while address:
            text = viewer.get(address).text
            found.append(re.findall(pattern, text))
            following = re.search(rf'href="([^"]*)">{onward}', text)
            address = following and unescape(following[1])
        assert len({each for part in found for each in part}) == 30
        return list(map(len, found))

    item = r'"wording" href="/items/(\d+)'
    assert every("/items?collection=many&order=newest", item, "Next page") == [25, 5]
    assert every(f"/studies/{FIRST}", item, "Next page") == [25, 5]
    assert every("/items/1", r'id="study-(\d+)', "More citations") == [20, 10]


def test_an_item_that_is_not_graded_yet_has_its_pages(stored, site):
    stored("submit", write("later.txt", f"later {FIRST}\n"), "--offline")
    reviewer = site.client("reviewer")
    for address in ("/", "/items", "/items/1", "/review/1", "/review?collection=later"):
        assert "not graded yet" in reviewer.get(address).text.lower()


def test_a_wrong_address_gets_a_clear_answer(graded, site):
    editor = site.client("editor")
    for address, status in {
        "/items?grade=&show=&order=&after=&q=": 200,
        "/review?collection=guide&scope=undecided&after=1e9_1": 200,
        "/items/1?skip=9999": 200,
        "/items/1?decided=1": 200,
        "/items?grade=D": 422,
        "/items?after=x": 422,
        "/items/1?regraded=0": 422,
        f"/studies/{FIRST}/correction?name=__class__": 422,
        "/studies/99999999999": 422,
        "/items?collection=none": 404,
        "/items/99": 404,
        "/items/1?regraded=99": 404,
        "/studies/1": 404,
        "/jobs/99": 404,
        "/uploads/99": 404,
        "/news?collection=none": 404,
    }.items():
        assert editor.get(address).status_code == status, address
