"""What every part of the API uses."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from evgrade.domain.accounts import Role

Grade = Literal["A", "B", "C"]
STORABLE = r"^[^\x00]*$"
Why = Annotated[
    str | None, Field(max_length=10_000, pattern=STORABLE, description="The reason, which is kept.")
]
Next = Annotated[str | None, Field(description="The next page's `cursor`, or null at the end.")]


class RequestBody(BaseModel):
    """An unknown key is render_refusal, as it may be a misspelt one."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Reply(BaseModel):
    """A reply's body. Later releases may add fields."""

    model_config = ConfigDict(extra="allow", use_attribute_docstrings=True)


class FieldFault(Reply):
    field: str
    """A parameter, a key of the body, or a place such as `item 3` or `line 12`."""
    message: str


class Problem(Reply):
    code: str
    """For programs: a name for the status, such as `not_found` or `conflict`."""
    message: str
    """For people. Its words may change."""
    fields: list[FieldFault]


class Error(Reply):
    error: Problem


class Caller(Reply):
    name: str
    role: Role
