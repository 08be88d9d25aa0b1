"""Kept only for the import in migration 0006. Decisions are in `domain.review`."""
