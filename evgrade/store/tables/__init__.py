"""The tables, by feature. A test holds them equal to what the migrations build."""

from importlib import import_module
from pkgutil import iter_modules

from sqlalchemy import MetaData

from evgrade.store.tables.base import Base


def all_tables() -> MetaData:
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return Base.metadata
