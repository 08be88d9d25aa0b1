"""Reading a Word document back as its reader sees it."""


def table_rows(table):
    header, *rows = ([_plain(cell.text) for cell in row.cells] for row in table.rows)
    return [dict(zip(header, row, strict=True)) for row in rows]


def sections_of(document):
    """The paragraphs under each heading, with those of its subsections."""
    sections, above = {}, []
    for paragraph in document.paragraphs:
        kind, _, level = paragraph.style.name.partition(" ")
        if kind == "Heading":
            above[int(level) - 1 :] = [paragraph.text]
        for heading in above:
            sections[heading] = f"{sections.get(heading, '')}{_plain(paragraph.text)}\n"
    return sections


def _plain(text):
    return text.replace("\u00a0", " ")
