"""Tables of cells: delimited text and workbooks."""

import re

# A spreadsheet runs a cell that starts like this, so exports put an apostrophe before it.
FORMULA_START = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
