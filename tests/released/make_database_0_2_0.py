"""The steps of make_database.py that use what release 0.2.0 added. They import its modules."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from evgrade.domain.people.decisions import Decider
from evgrade.services.accounts import links, signing_in
from evgrade.services.review.undoing import undo
from evgrade.services.uploads import uploads
from evgrade.services.workspace import open_workspace
from evgrade.store.grading.items import find_named
from tests.released import stored
from tests.support.commands import write
from tests.support.invented import mirror
from tests.support.invented.evidence import FIRST
from tests.support.invented.papers import CITED, OTHER, OTHER_CITED, PAPER
from tests.support.invented.records import invented
from tests.support.invented.trials import trial
from tests.support.invented.word import HEADER, docx, reference_list, table
from tests.support.web import Site

GOUT, PAPERS, MIRRORED = 900_003_001, 900_003_101, 900_003_201
UNKNOWN = "Corvo A. Dorlaxetine for hiccups in winter. Invent Fam Pract. 2011;4(2):11-9."
MISTYPED = "Marsh D. A paper whose title was mistyped. Invent Fam Pract. 2012;5(1):1-4."


def use_later_features(cli, entrez, folder):
    """Gives the commands whose output is to be kept."""
    entrez.delay = 0
    with open_workspace() as workspace:
        add_accounts(cli, workspace, folder)
        correct_findings(cli)
        decide_in_pairs(cli, workspace)
        upload_and_settle_references(cli, workspace)
    watch(cli)
    sync_mirror(cli)
    lose_withdrawals(cli)
    cli.store(retracted(invented(FIRST + 8, "case_report")))  # not regraded
    cli("train", "stack", "--name", "exported", "--collection", "house", "--offline",
        "--export", folder / "model")  # fmt: skip
    cli("db", "backup", folder / "backup.dump")
    listings = [[noun, "list"] for noun in ("users", "tokens", "findings", "watch")]
    listings += [["watch", "news", "--all"], ["mirror", "files"], ["labels", "reviewers", "pairs"]]
    listings += [["studies", stored.FIRST_JOB]]
    return [(arguments, 0) for arguments in listings]


def retracted(record):
    return replace(record, publication_types=(*record.publication_types, "Retracted Publication"))


def add_accounts(cli, workspace, folder):
    with workspace.transaction() as connection:
        links.set_up(connection, links.offer_setup(connection), "Ada", stored.PASSWORD)
    for name, role in (
        ("Ann", "reviewer"),
        ("Bo", "reviewer"),
        ("Eve", "editor"),
        ("Zoë", "viewer"),
    ):
        cli("users", "add", name, "--role", role)
    with workspace.transaction() as connection:
        links.accept(connection, links.invite(connection, "Ann"), stored.PASSWORD)
    signing_in.sign_in(workspace, "Ann", stored.PASSWORD, "127.0.0.1")
    (folder / stored.TOKEN).write_text(cli("tokens", "create", "Ann", "--purpose", "tests").out)
    cli("tokens", "revoke", cli("tokens", "create", "Bo").out.strip())
    cli("users", "disable", "Zoë")
    with Site() as site:
        body = {
            "collection": "keyed",
            "offline": True,
            "items": [{"id": "k", "pmids": [FIRST + 1]}],
        }
        sent = site.api("editor", "Eve").post("jobs", json=body, headers={"Idempotency-Key": "one"})
    cli("jobs", "cancel", sent.json()["id"])


def correct_findings(cli):
    by = ("--by", "Ann", "--why", "Read in full")
    cli("findings", "set", 900000104, "outcome_type", "disease_oriented", *by)
    cli("findings", "set", 900000108, "level", 3, *by)
    cli("findings", "set", 900000110, "excluded", "yes", *by)
    cli("findings", "set", 900000119, "sample_size", 12, *by)
    cli("findings", "withdraw", 900000119, "sample_size", *by)


def decide_in_pairs(cli, workspace):
    names = ("agreed", "disputed", "settled", "held", "held-again", "held-moved", "undone")
    lines = "".join(f"{name} {FIRST + 1} {FIRST + 6}\n" for name in names)
    cli("grade", write("pairs.txt", lines), "--offline")
    cli("labels", "reviewers", "pairs", 2)
    steps = """agreed Ann B, agreed Bo B, disputed Ann A, disputed Bo C, settled Ann A,
        settled Bo B, settled Eve C, held Ann C, held-again Ann B, held-again Bo B,
        held-again Ann A, held-moved Bo A, undone Ann A"""
    for item, by, grade in map(str.split, steps.split(",")):
        cli("labels", "set", item, grade, "--by", by, "--why", f"{by} on {item}")
    cli("grade", write("pairs.txt", f"held-moved {FIRST + 1}\n"), "--offline")
    cli("labels", "set", "cholesterol", "A", "--by", "Bo")
    with workspace.transaction() as connection:
        for item, by in (("undone", "Ann"), ("cholesterol", "Bo")):
            undo(connection, find_named(connection, [item])[0].id, Decider(by, may_settle=False))


def upload_and_settle_references(cli, workspace):
    papers = [
        replace(each, pmid=PAPERS + n, doi=f"10.5555/invented.{PAPERS + n}")
        for n, each in enumerate((PAPER, OTHER))
    ]
    cli.store(*papers)
    references = [CITED, OTHER_CITED, UNKNOWN, MISTYPED]
    listed = write("references.txt", "\n".join(f"{n}. {r}" for n, r in enumerate(references, 1)))
    settle = ("--settle", "3=outside", "--settle", f"4={FIRST + 1}")
    cli("match", listed, "--offline", *settle, "--by", "Eve", "--why", "Asked the author")
    rows = (("Offer velmarin for gout.^1,3^", "A", ""), ("Avoid tospiride.^2,4^", "B", ""))
    draft = docx(table(HEADER, *rows), reference_list(references))
    with workspace.transaction() as connection:
        sent, _ = (
            uploads.receive(connection, name, draft, each=False, offline=True, by="Eve")
            for name in ("draft.docx", "unsent.docx")
        )
    job_id = uploads.submit(workspace, sent)
    cli("jobs", "cancel", job_id)
    Path("draft.docx").write_bytes(draft)
    cli("grade", "draft.docx", "--offline")


def watch(cli):
    cli.store(invented(GOUT, "case_report", title="Colchicine for gout: a case report."))
    items = f"id,pmids,recommendation\ngout,{GOUT},Offer colchicine for gout.\n"
    cli("grade", write("watched.csv", items), "--offline")
    cli("watch", "add", "gout", "--by", "Eve", "--offline")
    cli("watch", "add", "--collection", "example", "--by", "Eve", "--offline")
    cli.store(*(trial(GOUT + n, "colchicine", "gout", year=2026, size=900 + n) for n in (1, 2, 3)))
    cli("watch", "run", "--offline")
    cli("watch", "dismiss", "gout", GOUT + 1, "--by", "Ann", "--why", "In children")
    cli("watch", "accept", "gout", GOUT + 2, "--by", "Eve", "--why", "The largest so far")
    cli("watch", "run", "--offline")
    statuses = {row["status"] for row in cli.rows("watch", "news", "--all")}
    assert statuses == {"open", "accepted", "dismissed"}


def sync_mirror(cli):
    mirror.publish(1, invented(MIRRORED), invented(MIRRORED + 1, "cohort"))
    mirror.publish(2, invented(MIRRORED + 2), deletions=[MIRRORED + 1])
    with tempfile.TemporaryDirectory(prefix="mirror-") as parent:
        cli("mirror", "set", shutil.copytree(mirror.FOLDER, Path(parent, "pubmed")))
        cli("mirror", "sync")


def lose_withdrawals(cli):
    first, second = invented(stored.LOST_RETRACTION), invented(stored.LOST_DELETION)
    cli.store(retracted(first), second)
    cli.store(deletions=[second.pmid])
    cli.store(replace(first, revised=None), replace(second, revised=None))
