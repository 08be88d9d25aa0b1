"""Use cases: the only place where the store and the science meet."""
