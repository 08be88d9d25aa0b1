"""The rhetorical roles that section headings name."""

import re
from functools import lru_cache

ROLES = (
    "background",
    "objective",
    "design",
    "setting",
    "participants",
    "intervention",
    "measures",
    "review methods",
    "methods",
    "results",
    "conclusions",
)

# The first match wins.
_CUES = tuple(
    (role, re.compile(cue))
    for role, cue in (
        ("", r"(method|measure)\w* and (main )?(result|finding)|regist|funding|level of evid"),
        ("conclusions", r"conclu|interpretation|implication|^discussion|recommendation"),
        ("results", r"result|finding|^(data|evidence) synthesis"),
        ("objective", r"objectiv|purpose|\baims?\b|\bgoals?\b|hypothesis|^object$"),
        ("background", r"background|introduction|context|importance|rationale"),
        ("review methods", r"search\b(?<!research)|selection|sources?\b|extraction|collection"),
        ("methods", r"method|procedure|design.*(setting|participant|patient)"),
        ("participants", r"participant|^patient(?! summ)|subject|population|sample"),
        ("design", r"design|study type|type of study"),
        ("setting", r"setting"),
        ("intervention", r"intervention"),
        ("measures", r"measure|^(main |primary )?(outcomes?|end ?points?)$"),
    )
)


@lru_cache(maxsize=4096)
def role_of(heading: str) -> str:
    """Return the role that a heading names, or "" if it names none or several."""
    heading = heading.lower()[:100]
    return next((role for role, cue in _CUES if cue.search(heading)), "")
