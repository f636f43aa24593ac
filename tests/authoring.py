"""Small PDF, DOCX and zip files, written by hand."""

import io
import zipfile
from xml.sax.saxutils import escape

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def pdf(*lines, locked=False):
    """One page. `\\001` in a line is the ligature fi. No password opens a `locked` one."""
    return paged_pdf([lines], locked=locked)


def paged_pdf(pages, locked=False, glyphs=("fi",), turned=0):
    """Pages of lines, 600 × 800 points, with the first line at (50, 750). `\\001` and on are the named `glyphs`."""
    kids = " ".join(f"{5 + 2 * page} 0 R" for page in range(len(pages)))
    widths = f"/FirstChar 1 /LastChar {len(glyphs)} /Widths [{'600 ' * len(glyphs)}]" * (len(glyphs) > 1)
    encoding = f"/Encoding << /Differences [1 /{' /'.join(glyphs)}] >>"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 600 800] /Rotate {turned} >>",
        f"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica {encoding} {widths} >>",
        f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >>",
    ]
    for lines in pages:
        text = "BT /F 12 Tf 14 TL 50 750 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /Contents {len(objects) + 2} 0 R /Resources << /Font << /F 3 0 R >> >> >>",
            f"<< /Length {len(text)} >>\nstream\n{text}\nendstream",
        ]
    size = len(objects) + 1
    body, table = "%PDF-1.4\n", f"xref\n0 {size}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    lock = "/Encrypt 4 0 R /ID [<00> <00>]" * locked
    return f"{body}{table}trailer\n<< /Size {size} /Root 1 0 R {lock} >>\nstartxref\n{len(body)}\n%%EOF\n".encode()


def long_pdf(**sentences):
    """Forty pages about rivers, with a sentence of its own at the foot of some, as in `p30="Zeppelins fly."`."""
    lines = [f"River number {line} flows past the mill and down to the sea." for line in range(40)]
    return paged_pdf([[*lines, sentences.get(f"p{page}", "")] for page in range(1, 41)])


def docx(paragraph, cell="", link=""):
    def run(text):
        return f"<w:r><w:t>{escape(text)}</w:t></w:r>"

    def relation(kind, target):
        listing = "http://schemas.openxmlformats.org/package/2006/relationships"
        one = f'<Relationship Id="r1" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        return f'<Relationships xmlns="{listing}">{one}</Relationships>'

    body = f'<w:p>{run(paragraph)}</w:p><w:p><w:hyperlink r:id="r1">{run(link)}</w:hyperlink></w:p>'
    body += f"<w:tbl><w:tr><w:tc><w:p>{run(cell)}</w:p></w:tc></w:tr></w:tbl>"
    document = f'<w:document xmlns:w="{WORD}" xmlns:r="{RELATIONS}"><w:body>{body}</w:body></w:document>'
    return zipped(
        {
            "_rels/.rels": relation("officeDocument", "word/document.xml"),
            "word/_rels/document.xml.rels": relation("hyperlink", "https://example.org/address"),
            "word/document.xml": document,
        }
    )


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
