"""How much an input may hold. The manual states the same figures."""

from evgrade.text_files import MEGABYTE, PACKING_FREE_BYTES, PACKING_RATIO

FILE_BYTES = 2048 * MEGABYTE  # before and after gzip
WORKBOOK_BYTES = 256 * MEGABYTE  # unpacked
WORKBOOK_CELLS = 10_000_000
ROWS = 20_000_000
COLUMNS = 1_000
LINE_CHARACTERS = 4_000_000  # and so one cell, and one JSON array
ID_CHARACTERS = 200
CITATION_CHARACTERS = 2_000
CITATIONS_PER_ITEM = 20_000  # twice PubMed's largest export
JSON_DEPTH = 20
WHOLE_TEXT_BYTES = 32 * MEGABYTE  # BibTeX and CSL-JSON, whose parsers hold the file
WHOLE_TEXT_MARKS = 1_500_000  # their brackets and separators
WHOLE_TEXT_ENTRIES = 50_000
XML_RECORD_BYTES = 2 * MEGABYTE
REFERENCES = 20_000  # in a manuscript, or in a file that is matched
WORD_BYTES = 64 * MEGABYTE  # of XML, unpacked; pictures are not read
WORD_NODES = 3_000_000  # a paper of 40 pages, with its citation fields, has about 150,000
WORD_PARTS = 5_000
JATS_BYTES = 32 * MEGABYTE
JATS_NODES = 1_000_000  # a guideline with 1,000 references has about 100,000
PDF_BYTES = 200 * MEGABYTE
PDF_PAGES = 1_000
PDF_CHARACTERS = 8_000_000  # a guideline of 100 pages has about 800,000
PDF_FRAGMENTS = 300_000  # lines and cells
PDF_MEMORY = 2048 * MEGABYTE  # of the process that takes out its text
PDF_SECONDS = 120  # likewise
FIELD_CHARACTERS = 2_000_000  # past this, a citation field is read as it is shown
MANUSCRIPT_BYTES = 8 * MEGABYTE  # as text
MANUSCRIPT_LINES = 100_000  # or paragraphs
MANUSCRIPT_CELLS = 500_000  # in all its tables
MANUSCRIPT_HEADERS = 4_000  # with a class or a level, in text
MANUSCRIPT_ROWS = 2_000  # in its tables of recommendations
MANUSCRIPT_TABLE_CHARACTERS = 2_000_000  # in those
MANUSCRIPT_CELL_CHARACTERS = 10_000
MANUSCRIPT_CITATIONS = 50_000


def max_unpacked_bytes(packed: int, ceiling: int) -> int:
    """Return how many bytes a gzip or xlsx file of this size may unpack to."""
    return min(max(packed * PACKING_RATIO, PACKING_FREE_BYTES), ceiling)
