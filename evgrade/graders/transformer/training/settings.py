"""How a transformer is fine-tuned. Imports without torch."""

from pathlib import Path

from pydantic import Field, field_validator

from evgrade.graders.settings import Settings, whole_number


class TransformerSettings(Settings):
    model: str = Field(min_length=1, description="a hub name or a folder")
    # Counted from the top. None tunes everything, the embeddings too.
    tuned_layers: int | None = Field(
        ge=1, le=200, description="'all' or a whole number from 1 to 200"
    )
    epochs: int = whole_number(1, 1000)
    seeds: int = whole_number(1, 100)
    batch: int = whole_number(1, 4096)
    rate: float = Field(gt=0, lt=1, description="a number between 0 and 1, such as 2e-5")
    tokens: int = whole_number(8, 32768)

    @field_validator("model")
    @classmethod
    def _expand_home(cls, model: str) -> str:
        return str(Path(model).expanduser()) if model.startswith("~/") else model

    @field_validator("tuned_layers", mode="before")
    @classmethod
    def _read_all(cls, layers: object) -> object:
        return None if str(layers).casefold() == "all" else layers


PAPER = TransformerSettings(
    model="FacebookAI/roberta-large",
    tuned_layers=None,
    epochs=10,
    seeds=3,
    batch=32,
    rate=8e-6,
    tokens=256,
)
# One layer learns far less from a step than twenty-four do, hence the higher rate.
ON_CPU = TransformerSettings(
    model="distilbert/distilroberta-base",
    tuned_layers=1,
    epochs=4,
    seeds=3,
    batch=32,
    rate=1e-4,
    tokens=256,
)
