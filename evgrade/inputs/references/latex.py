"""Turning the LaTeX of a BibTeX field into text."""

import re
from functools import lru_cache

_ACCENT = re.compile(
    r"""\\[`'^"~=.](?:\{\\?[a-zA-Z]\}|\\?[a-zA-Z])|\\[cuvHkr](?:\{[a-zA-Z]\}|[ ][a-zA-Z])"""
)
_COMMAND = re.compile(r"\\([a-zA-Z]+)")
# Those that reference managers write, and that pylatexenc lacks.
_SYMBOLS = {
    "textless": "<", "textgreater": ">", "textunderscore": "_", "textminus": "−", "hyphen": "-",
    "textslash": "/", "slash": "/", "textpercent": "%", "textquotedbl": '"', "mathsemicolon": ";",
}  # fmt: skip
_TEXT_PREFIX = re.compile(r"^(?:text|up)(?=[a-zA-Z]{2})")  # \textbeta and \upbeta are \beta


def plain_text(latex: str) -> str:
    """Convert accents and symbols, and drop the commands that only format."""
    text = with_symbols(_ACCENT.sub(lambda found: _accented(found[0]), latex))
    text = re.sub(r"\\[,;: ]|~", " ", text)
    return re.sub(r"\\[a-zA-Z]+ ?|\\-|[\\{}]|(?<!\\)\$", "", text)


def with_symbols(latex: str) -> str:
    r"""Replace each command that stands for a character, such as `\textendash`."""
    return _COMMAND.sub(lambda found: _symbol(found[1]) or found[0], latex)


@lru_cache(maxsize=4096)
def _accented(command: str) -> str:
    """Convert one accented letter. The converter is slow, and fails on broken LaTeX."""
    from pylatexenc.latex2text import LatexNodes2Text

    return str(LatexNodes2Text().latex_to_text(command))


def _symbol(name: str) -> str | None:
    symbols = _symbols()
    return symbols.get(name) or symbols.get(_TEXT_PREFIX.sub("", name))


@lru_cache(maxsize=1)
def _symbols() -> dict[str, str]:
    """Map commands to the characters that they stand for."""
    from pylatexenc.latex2text import get_default_latex_context_db

    macros = list(get_default_latex_context_db().iter_macro_specs())
    return {
        macro.macroname: text
        for macro in reversed(macros)
        if isinstance(text := macro.simplify_repl, str) and 0 < len(text) <= 2 and "%" not in text
    } | _SYMBOLS
