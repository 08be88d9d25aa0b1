"""How a transformer is fine-tuned. Imports without torch."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from evgrade.domain.errors import EvgradeError
from evgrade.graders.settings import Parser, fraction, whole_number


@dataclass(frozen=True)
class TransformerSettings:
    model: str  # a hub name or a local folder
    tuned_layers: int | None  # counted from the top; None tunes everything, embeddings too
    epochs: int
    seeds: int
    batch: int
    rate: float
    tokens: int


PAPER = TransformerSettings(
    "FacebookAI/roberta-large", None, epochs=10, seeds=3, batch=32, rate=8e-6, tokens=256
)
# One layer learns far less from a step than twenty-four do, hence the higher rate.
ON_CPU = TransformerSettings(
    "distilbert/distilroberta-base", 1, epochs=4, seeds=3, batch=32, rate=1e-4, tokens=256
)


def _model(text: str) -> str:
    if not text:
        raise ValueError("a hub name or a folder")
    return str(Path(text).expanduser()) if text.startswith("~/") else text


def _tuned_layers(text: str) -> int | None:
    try:
        return None if text.casefold() == "all" else whole_number(1, 200)(text)
    except ValueError as error:
        raise ValueError(f"'all' or {error}") from error


TRANSFORMER_PARSERS: dict[str, Parser] = {
    "model": _model,
    "tuned_layers": _tuned_layers,
    "epochs": whole_number(1, 1000),
    "seeds": whole_number(1, 100),
    "batch": whole_number(1, 4096),
    "rate": fraction,
    "tokens": whole_number(8, 32768),
}


def require_torch() -> None:
    """Call this before importing a module that imports torch."""
    if not all(map(find_spec, ("torch", "transformers", "safetensors"))):
        raise EvgradeError(
            "This model has a transformer, which needs torch and transformers. "
            "Install evgrade's extra `transformer`: pip install '.[transformer]' in its checkout."
        )
