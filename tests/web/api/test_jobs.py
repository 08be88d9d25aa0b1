"""Jobs through the API: the same results as the command, in pages, and safe to repeat."""

import json
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from evgrade.web.api.schemas import grading
from tests.support.api import answer, everything, refusal
from tests.support.commands import EXAMPLE, write
from tests.support.invented.evidence import FIRST, evidence_file, records
from tests.support.processes import until

ITEMS = [
    {"id": "trial", "pmids": [FIRST, FIRST + 1], "grade": "C", "Chapter": "Où <b>2</b>"},
    {"id": "typed", "pmids": f"PMID: {FIRST + 2}; {FIRST + 3}", "recommendation": "Offer it."},
    {"id": "lost", "pmids": [900_009_999]},
    {"id": "bare", "pmids": []},
]


def ended(api, job):
    until(lambda: answer(api.get(f"jobs/{job['id']}"))["status"] not in ("queued", "running"))
    return everything(api, f"jobs/{job['id']}/results", "results", limit=3)


def test_json_and_files_get_the_results_that_the_command_gives(cli, service, entrez, site):
    entrez.put(*records(5))
    service.worker()
    api = site.api("editor")
    made = api.post("jobs", json={"collection": "by program", "items": ITEMS})
    job = answer(made, 202)
    assert made.headers["location"] == f"/api/v1/jobs/{job['id']}"
    assert (job["collection"], job["total"]) == ("by program", 4)
    results = ended(api, job)
    assert results == cli.rows("grade", write("items.jsonl", "\n".join(map(json.dumps, ITEMS))))
    assert [result["status"] for result in results] == ["graded"] * 2 + ["ungradable"] * 2
    assert set(results[0]) == set(grading.Result.model_fields)

    files = {"file": ("../audit.csv", EXAMPLE[0].read_bytes()), "records": EXAMPLE[2].read_bytes()}
    job = answer(api.post("jobs", files=files, data={"offline": "true"}), 202)
    assert job["collection"] == "audit"
    assert ended(api, job) == cli.rows("grade", *EXAMPLE)
    listed = everything(api, "jobs", "jobs", limit=1)
    assert [each["id"] for each in listed] == [4, 3, 2, 1]
    assert everything(api, "jobs", "jobs", collection="audit") == [listed[1]]


def test_a_key_makes_one_job_however_often_and_closely_it_is_sent(cli, site):
    api, keyed = site.api("editor"), {"Idempotency-Key": "night 1"}

    def send(collection="keyed", api=api):
        return api.post("jobs", json={"collection": collection, "items": ITEMS}, headers=keyed)

    with ThreadPoolExecutor(6) as pool:
        (first,) = {answer(each, 202)["id"] for each in pool.map(send, ["keyed"] * 6)}
    assert f"made job {first}" in refusal(send("other"), 409)
    assert cli.sql("SELECT collection FROM reporting.jobs") == [("keyed",)]
    assert answer(send(api=site.api("editor", "another")), 202)["id"] != first

    def upload(content):
        return api.post("jobs", files={"file": content}, headers={"Idempotency-Key": "file"})

    assert refusal(upload(b"id,pmids\nq,12x"), 422)  # a refusal does not use the key up
    assert answer(upload(b"1"), 202)["id"] == answer(upload(b"1"), 202)["id"]
    assert refusal(upload(b"2"), 409)


def test_paging_never_skips_a_result_that_is_still_to_come(cli, site, database):
    cli.store(*(cited := records(5)))
    cli("grade", evidence_file("ten.txt", 10, cited), "--offline")
    with psycopg.connect(database) as connection:
        connection.execute(
            """DELETE FROM item_states; DELETE FROM predictions WHERE position IN (4, 5);
            UPDATE jobs SET finished_at = NULL, foreground = false, graded = 8, ungradable = 0"""
        )
    api = site.api("editor")
    page = answer(api.get("jobs/1/results"))
    assert [each["id"] for each in page["results"]] == ["00000", "00001", "00002", "00003"]
    again = api.get("jobs/1/results", params={"cursor": page["next"]})
    assert answer(again) == {"results": [], "next": page["next"]}

    assert answer(api.post("jobs/1/cancel"))["status"] == "cancelled"
    kept = everything(api, "jobs/1/results", "results", limit=2)
    assert [int(each["id"]) for each in kept] == [0, 1, 2, 3, 6, 7, 8, 9]
    retried = answer(api.post("jobs/1/retry"))
    assert retried["status"] in ("queued", "running")
    assert "No worker is serving" in retried["explanation"][0]


def test_bad_input_is_refused_with_its_place_and_stores_nothing(cli, site):
    api = site.api("editor")
    for body, said in [
        (b"", "not valid JSON"),
        (b"\xff\xfe\xfd", "not UTF-8"),
        (b"[]", "one object"),
        (b'{"items": []}', "items: List should have at least 1"),
        (b'{"items": [{"id": "a", "pmids": [1]}], "ofline": true}', "ofline"),
        (b'{"items": [{"id": "a", "pmids": [1]}], "\\ud800": true}', "string"),
        (b'{"items": [{"id": "a", "pmids": [1], "pmids": [2]}]}', "'pmids' is given twice"),
        (b'{"items": [{"id": "a", "pmids": [1]}], "collection": "a\\u0000"}', "collection"),
        (b'{"items": [{"id": "a", "pmids": [1]}], "collection": " "}', "collection's name"),
        (b'{"items": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "nested"),
    ]:
        assert said in refusal(api.post("jobs", content=body), 422)
    faulty = api.post("jobs", json={"items": [ITEMS[0], {"id": "b", "pmids": [-4]}]})
    assert [each["field"] for each in answer(faulty, 422)["error"]["fields"]] == ["item 2"]
    assert "as files" in refusal(api.post("jobs", files={"file": (None, "1")}), 422)
    said = refusal(api.post("jobs", files={"file": b"1", "records": b"<html>"}), 422)
    assert "`records`" in said
    assert "/" not in said
    assert cli.sql("SELECT count(*) FROM collections") == [(0,)]


@pytest.mark.usefixtures("example")
def test_every_failure_has_the_one_shape(site):
    api = site.api("viewer")
    assert "no job 2" in refusal(api.get("jobs/2"), 404)
    assert refusal(api.get("nothing"), 404)
    assert refusal(api.get("jobs/one"), 422)
    assert refusal(api.get("jobs/1/results?limit=0"), 422)
    assert "cursor" in refusal(api.get("jobs/1/results?cursor=-1"), 422)
    assert answer(api.get(f"jobs/1/results?cursor={10**17}")) == {"results": [], "next": None}
    assert refusal(wrong := api.delete("jobs"), 405)
    assert wrong.headers["allow"] == "GET, POST"
