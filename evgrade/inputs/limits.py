"""How much an input may hold. docs/input-formats.md states the same figures."""

MEGABYTE = 1024 * 1024

FILE_BYTES = 2048 * MEGABYTE  # before and after gzip
PACKING_RATIO = 250  # applies past PACKING_FREE_BYTES; repetitive real files reach about 100
PACKING_FREE_BYTES = 32 * MEGABYTE
WORKBOOK_BYTES = 256 * MEGABYTE  # unpacked
WORKBOOK_CELLS = 10_000_000
ROWS = 20_000_000
COLUMNS = 1_000
LINE_CHARACTERS = 4_000_000  # and so one cell, and one JSON array
ID_CHARACTERS = 200
CITATION_CHARACTERS = 2_000
CITATIONS_PER_ITEM = 20_000  # twice PubMed's largest export
JSON_DEPTH = 20


def most_unpacked(packed: int, ceiling: int) -> int:
    """How many bytes a gzip or xlsx file of this size may unpack to."""
    return min(max(packed * PACKING_RATIO, PACKING_FREE_BYTES), ceiling)
