"""A recipe's settings, and the user's NAME=VALUE overrides of them."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evgrade.domain.errors import InputError


class Settings(BaseModel):
    """Base class of a recipe's settings. A field's description says what values it takes."""

    model_config = ConfigDict(frozen=True)


AnySettings = TypeVar("AnySettings", bound=Settings)


def parse_settings(given: Mapping[str, str], defaults: AnySettings) -> AnySettings:
    """Apply a user's NAME=VALUE overrides to the defaults, or say which one is wrong."""
    fields = type(defaults).model_fields
    for name in given:
        if name not in fields:
            known = ", ".join(fields) or "none"
            raise InputError(f"This recipe has no setting {name!r}. Its settings: {known}.")
    try:
        return defaults.model_validate(
            dict(defaults) | {name: text.strip() for name, text in given.items()}
        )
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        takes = fields[name].description
        raise InputError(f"The setting {name} takes {takes}, not {given[name]!r}.") from error


def whole_number(least: int, most: int) -> Any:
    """Declare a setting that takes a whole number within limits."""
    return Field(ge=least, le=most, description=f"a whole number from {least} to {most}")
