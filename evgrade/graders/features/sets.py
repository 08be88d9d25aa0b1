"""Every feature set, by versioned name.

Vectors are stored under these names, and models name the ones they read. So an extractor whose
output changes gets a new version, and the old one stays for the models that were trained on it.
"""

from collections.abc import Callable, Sequence

from evgrade.graders.base import Counts
from evgrade.graders.features.guo import GUO_FEATURE_SETS
from evgrade.graders.features.stack import STACK_FEATURE_SETS
from evgrade.pubmed.publication import Publication
from evgrade.sentences.sentence import Sentence

FEATURE_SETS: dict[str, Callable[[Publication, Sequence[Sentence]], Counts]] = {
    **GUO_FEATURE_SETS,
    **STACK_FEATURE_SETS,
}
