"""PDFs written by hand, so that a test can say exactly what is drawn, and in what order."""


def text_at(x, y, text):
    return f"BT /F 9 Tf {x} {800 - y} Td ({text}) Tj ET\n"


def drawn(*texts):
    """A page that draws each `(x, y, text)` in this order."""
    return pdf("".join(text_at(*one) for one in texts).encode())


def pdf(content, pages=1, packed=False):
    """Pages that all have this content, which may be packed with zlib."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
    page = "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 3 0 R"
    numbers = range(4, 4 + pages)
    start = (
        "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n"
        f"2 0 obj <</Type/Pages/Kids[{' '.join(f'{at} 0 R' for at in numbers)}]/Count {pages}>> "
        f"endobj\n3 0 obj <</Length {len(content)}{'/Filter/FlateDecode' * packed}>> stream\n"
    )
    rest = "".join(
        f"{at} 0 obj {page}/Resources<</Font<</F {font}>>>>>> endobj\n" for at in numbers
    )
    end = f"\nendstream endobj\n{rest}trailer <</Root 1 0 R>>\n%%EOF"
    return start.encode() + content + end.encode()
