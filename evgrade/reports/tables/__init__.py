"""Any list of rows as a terminal's table, CSV, JSON lines or a workbook."""
