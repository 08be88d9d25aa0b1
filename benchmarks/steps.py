"""Parts of the benchmark that run in a process of their own. Each prints one line of JSON."""

import json
import sys
import time
from itertools import islice
from pathlib import Path
from typing import Any

_PEER_SAMPLE = 400


def appraise() -> dict[str, Any]:
    """Time reading every stored abstract: sentences, findings and the model's features."""
    from evgrade.services.findings import analysis
    from evgrade.services.models import registry
    from evgrade.services.workspace import open_workspace
    from evgrade.store.database import run

    with open_workspace() as workspace:
        with workspace.transaction() as connection:
            feature_sets = registry.active(connection).feature_sets
            stored = run(
                connection,
                """SELECT p.pmid, r.id FROM publications p JOIN publication_revisions r
                ON r.id = p.revision_id WHERE state = 'present' AND sections <> '[]' ORDER BY 1""",
            ).all()
        started = time.perf_counter()
        analysis.complete(workspace, [content for _, content in stored], feature_sets)
        return {"seconds": time.perf_counter() - started, "pmids": [pmid for pmid, _ in stored]}


def plain_svm(corpus: str, records: str, items: str) -> dict[str, Any]:
    """Train Guo's best SVM as a plain pipeline, and time it on a sample of items."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.preprocessing import FunctionTransformer
    from sklearn.svm import SVC

    from evgrade.inputs.evidence import read_evidence
    from evgrade.pubmed.parsing.files import read_records
    from evgrade.pubmed.publication import Publication

    def cited(evidence: list[Any], path: Path) -> list[list[Publication]]:
        wanted = {citation.pmid for item in evidence for citation in item.citations}
        found = {
            r.pmid: r for r in read_records(path) if isinstance(r, Publication) and r.pmid in wanted
        }
        return [[found[citation.pmid] for citation in item.citations] for item in evidence]

    def text(item: list[Publication]) -> str:
        return " ".join([*(p.title for p in item), *(p.abstract for p in item)]).lower()

    def types(item: list[Publication]) -> list[str]:
        return [name for publication in item for name in publication.publication_types]

    features = make_union(
        TfidfVectorizer(preprocessor=text, ngram_range=(1, 4), min_df=2),
        CountVectorizer(analyzer=types, binary=True),
        FunctionTransformer(lambda batch: [[len(item)] for item in batch]),
    )
    labelled = list(read_evidence(Path(corpus, "evidence.txt")))
    pipeline = make_pipeline(features, SVC(kernel="rbf", C=1)).fit(
        cited(labelled, Path(corpus, "pubmed.xml.gz")), [item.claimed_grade for item in labelled]
    )
    sample = cited(list(islice(read_evidence(Path(items)), _PEER_SAMPLE)), Path(records))
    started = time.perf_counter()
    pipeline.predict(sample)
    return {"rate": len(sample) / (time.perf_counter() - started)}


if __name__ == "__main__":
    steps: dict[str, Any] = {"appraise": appraise, "plain_svm": plain_svm}
    print(json.dumps(steps[sys.argv[1]](*sys.argv[2:])))
