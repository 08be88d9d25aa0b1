"""An evaluation's result, as text for people and as rows for programs."""

from collections.abc import Iterator, Mapping
from typing import Any

from evgrade.domain.grades import GRADES

Summary = Mapping[str, Any]
_MEASURES = {
    "macro_f1": "macro-F1",
    "kappa": "kappa",
    "ece": "ECE",
    "confident_third_accuracy": "top third",
    "a_c_confusion": "A/C mixed",
}


def evaluation_rows(result: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [
        {
            "evaluation": result["id"],
            "recipe": name,
            **dict(sorted(summary.items())),
            "differences": [each for each in result["differences"] if each["a"] == name],
        }
        for name, summary in _best_first(result)
    ]


def evaluation_lines(result: Mapping[str, Any]) -> Iterator[str]:
    yield f"Evaluation {result['id']}: {result['items']:,} items, {result['protocol']}"
    yield ""
    yield from measure_lines(dict(_best_first(result)))
    yield from ("", "Paired differences in accuracy (95% interval)")
    for each in result["differences"]:
        interval = f"{each['low']:+.3f} to {each['high']:+.3f}"
        yield f"  {each['a']} − {each['b']}: {each['accuracy']:+.3f} ({interval})"
    for name, summary in _best_first(result):
        if name != "always-b":
            yield from ("", name, *detail_lines(summary))


def measure_lines(summaries: Mapping[str, Summary]) -> Iterator[str]:
    width = max(map(len, summaries))
    yield f"{'':{width}}  accuracy (95%)    " + "".join(f"{t:>11}" for t in _MEASURES.values())
    for name, summary in summaries.items():
        accuracy = "{accuracy:.3f} ({accuracy_low:.3f}–{accuracy_high:.3f})".format_map(summary)
        yield f"{name:{width}}  {accuracy}" + "".join(f"{summary[m]:11.3f}" for m in _MEASURES)[1:]


def detail_lines(summary: Summary) -> Iterator[str]:
    yield "  label" + "".join(f"{'said ' + grade:>8}" for grade in GRADES) + "  precision  recall"
    for grade, row in zip(GRADES, summary["confusion"], strict=True):
        scores = "{precision:11.3f}{recall:8.3f}".format_map(summary["per_grade"][grade])
        yield f"  {grade:5}" + "".join(f"{count:8,}" for count in row) + scores
    yield "  confidence   right   items"
    for each in summary["calibration"]:
        yield "  {confidence:10.3f}{accuracy:8.3f}{items:8,}".format_map(each)


def _best_first(result: Mapping[str, Any]) -> list[tuple[str, Summary]]:
    return sorted(result["recipes"].items(), key=lambda named: (-named[1]["accuracy"], named[0]))
