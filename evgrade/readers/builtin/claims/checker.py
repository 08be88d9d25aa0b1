"""Judges a claim against one study, with the packaged network on ONNX Runtime."""

import ctypes
import json
import platform
import re
import threading
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from evgrade.domain.claims import UNREAD, ClaimJudgement, Stance
from evgrade.learning.calibration import softmax
from evgrade.readers.builtin.claims.encoding import (
    DIFFERENCES,
    Encoder,
    Mark,
    StudyText,
    plain_claim,
)
from evgrade.readers.builtin.claims.thesaurus import FUNCTION_WORDS, PACKAGED, WORD

# The network is surer of an opposite or shifted claim than it has reason to be.
_OPPOSES_WEIGHT, _SHIFTED_WEIGHT = 0.5, 0.05
_LIKELY = 0.5
_SURE = 0.95
_QUOTES_TRIED = 3
_CALL_FOR_RESEARCH = re.compile(
    r"\b(?:(?:is|are) (?:needed|required|warranted)|(?:requires?|needs?|for) further)\b"
)
_loading = threading.Lock()


class Scores(NamedTuple):
    """The network's probabilities for a pair, and for each word of the claim."""

    opposes: float
    supports: float
    silent: float
    shifted: float
    words: NDArray[np.float32]  # a row for each word, and a column for each of DIFFERENCES

    @property
    def belief(self) -> float:
        """How far the study bears the claim out, from 0 to 1. Below the cut-off, it does not."""
        against = _OPPOSES_WEIGHT * self.opposes + self.silent + _SHIFTED_WEIGHT * self.shifted
        return self.supports / (self.supports + against)


class Checker:
    """Each call runs on one core, and threads may share it."""

    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )
        # Loading works out the position tables, and glibc would keep the 600 MB that this needed.
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)
        self._encoder = Encoder(folder / "tokenizer.json")
        self.cut_off: float = json.loads((folder / "model.json").read_bytes())["cut_off"]

    def judge(self, wording: str, study: StudyText) -> ClaimJudgement:
        claim = plain_claim(wording)
        if not study.sentences or not WORD.search(claim):
            return UNREAD
        scores = self.score(claim, study)
        nearest = _nearest_sentences(claim, study)
        if scores.belief >= self.cut_off:
            if scores.supports >= _LIKELY:
                return ClaimJudgement(Stance.SUPPORTS, scores.supports >= _SURE, nearest[0])
            return ClaimJudgement(Stance.NEITHER, False, nearest[0])
        if scores.opposes >= _LIKELY:
            quote = max(nearest, key=lambda each: self._opposition(claim, study, each))
            return ClaimJudgement(Stance.OPPOSES, scores.opposes >= _SURE, quote)
        difference = _difference(claim, study, scores) if scores.shifted >= _LIKELY else None
        return ClaimJudgement(Stance.NEITHER, True, nearest[0], *(difference or ()))

    def score(self, claim: str, study: StudyText) -> Scores:
        encoded = self._encoder.encode(claim, study)
        inputs = {"tokens": encoded.tokens, "marks": encoded.marks}
        classes, tokens = self._session.run(
            None, {name: np.array([values], np.int64) for name, values in inputs.items()}
        )
        by_token = softmax(tokens[0, encoded.claim_start :])
        token_ending_at = {end: at for at, (_, end) in enumerate(encoded.claim_offsets)}
        read = [token_ending_at.get(word.end()) for word in WORD.finditer(claim)]
        same = np.eye(len(DIFFERENCES))[0]
        words = np.array([same if at is None else by_token[at] for at in read], np.float32)
        return Scores._make((*softmax(classes)[0].tolist(), words))

    def _opposition(self, claim: str, study: StudyText, sentence: str) -> float:
        return self.score(claim, StudyText(study.title, (sentence,), 0, study.mesh)).opposes


def _nearest_sentences(claim: str, study: StudyText) -> list[str]:
    """The results and conclusions that share most with the claim, the best first."""
    overlaps = study.overlaps(claim)

    def nearness(place: int) -> float:
        shared = 0.5 + sum(overlaps[place].values())
        if _CALL_FOR_RESEARCH.search(study.sentences[place]):
            return shared / 4
        if place < study.conclusion:
            return shared
        return shared * (2.5 if place == study.conclusion else 1.5)

    start = min(study.conclusion, max(study.results, len(overlaps) // 2))
    later = [at for at in range(start, len(overlaps)) if overlaps[at] or at >= study.conclusion]
    best = sorted(later or [len(overlaps) - 1], key=nearness, reverse=True)[:_QUOTES_TRIED]
    return [study.sentences[place] for place in best]


def _difference(claim: str, study: StudyText, scores: Scores) -> tuple[str, str] | None:
    """The kind and the words of the phrase that the network marks, if the record lacks one."""
    words = list(WORD.finditer(claim))
    marked = scores.words[:, 0] < _LIKELY
    runs = [list(run) for is_marked, run in groupby(range(len(words)), marked.item) if is_marked]
    for run in sorted(runs, key=lambda each: -scores.words[each, 1:].sum()):
        content = [at for at in run if words[at][0].lower() not in FUNCTION_WORDS]
        if absent := [at for at in content if study.mark(words[at][0]) == Mark.CLAIM]:
            kind = DIFFERENCES[1 + int(scores.words[content, 1:].sum(axis=0).argmax())]
            return str(kind), claim[words[absent[0]].start() : words[content[-1]].end()]
    return None


def packaged_checker() -> Checker:
    """Loaded on first use, which in a worker is after the fork."""
    with _loading:
        return _load()


@cache
def _load() -> Checker:
    return Checker(PACKAGED)
