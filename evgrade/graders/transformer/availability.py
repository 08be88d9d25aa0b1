"""Whether the optional libraries are installed. Imports without torch."""

from importlib.util import find_spec

from evgrade.domain.errors import EvgradeError


def require_torch() -> None:
    """Call this before importing a module that imports torch."""
    if not all(map(find_spec, ("torch", "transformers", "safetensors"))):
        raise EvgradeError(
            "This model has a transformer, which needs torch and transformers. "
            "Install evgrade's extra `transformer`: pip install '.[transformer]' in its checkout."
        )
