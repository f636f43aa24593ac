"""Small PDF, DOCX and zip files, written by hand."""

import io
import zipfile
from xml.sax.saxutils import escape

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def pdf(*lines, locked=False):
    """One page. `\\001` in a line is the ligature fi. No password opens a `locked` one."""
    text = "BT /F 12 Tf 14 TL 50 750 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R /Resources << /Font << /F 5 0 R >> >> >>",
        f"<< /Length {len(text)} >>\nstream\n{text}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding << /Differences [1 /fi] >> >>",
        f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >>",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 7\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    lock = "/Encrypt 6 0 R /ID [<00> <00>]" * locked
    return f"{body}{table}trailer\n<< /Size 7 /Root 1 0 R {lock} >>\nstartxref\n{len(body)}\n%%EOF\n".encode()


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
