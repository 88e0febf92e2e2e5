"""One story, saved in every format with the clutter that the format brings."""

import math
import textwrap
from functools import partial
from html import escape

from tests.service.stores.record import STORY
from tests.uploads.samples import as_zip

PARAGRAPHS = [" ".join(paragraph.split()) for paragraph in STORY.strip().split("\n\n")]
TEXT = "\n\n".join(PARAGRAPHS)
TITLE = "The Ferry"


def tagged(start, end, paragraphs=PARAGRAPHS):
    return "\n".join(f"{start}{escape(paragraph)}{end}" for paragraph in paragraphs)


def as_docx(body):
    kinds = {"officeDocument": "word/main.xml", "metadata/core-properties": "/docProps/core.xml"}
    links = "".join(f'<Relationship Type="x/{k}" Target="{part}"/>' for k, part in kinds.items())
    return as_zip(
        {
            "_rels/.rels": f"<Relationships>{links}</Relationships>",
            "docProps/core.xml": f"<coreProperties><title>{TITLE}</title></coreProperties>",
            "word/main.xml": f'<document xmlns="w" xmlns:w="w"><body>{body}</body></document>',
            "word/comments.xml": "<comments><p><r><t>Too long?</t></r></p></comments>",
        }
    )


def as_odt(body, manifest=""):
    return as_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "META-INF/manifest.xml": f"<manifest>{manifest}</manifest>",
            "meta.xml": f"<document-meta><meta><title>{TITLE}</title></meta></document-meta>",
            "content.xml": f'<content xmlns="t"><body><text>{body}</text></body></content>',
        }
    )


def as_epub(chapters, **more):
    """The chapters are stored, and named, against their order."""
    names = [f"part {len(chapters) - number}.xhtml" for number in range(len(chapters))]
    items = "".join(f'<item id="{n}" href="../{n.replace(" ", "%20")}"/>' for n in sorted(names))
    spine = "".join(f'<itemref idref="{name}"/>' for name in ["nav", *names])
    page = '<?xml version="1.0"?><html><head><title/></head><body>{}</body></html>'
    return as_zip(
        {
            "META-INF/container.xml": '<container><rootfile full-path="a/b.opf"/></container>',
            "a/b.opf": f"<package><metadata><title>{TITLE}</title></metadata><manifest>{items}"
            f'<item id="nav" href="nav.xhtml" properties="nav"/></manifest><spine>{spine}</spine>'
            "</package>",
            "a/nav.xhtml": page.format("Contents"),
            **dict(sorted(zip(names, map(page.format, chapters), strict=True))),
            **more,
        }
    )


def as_tei(body):
    header = f"<fileDesc><titleStmt><title>{TITLE}</title></titleStmt></fileDesc>"
    return (
        '<?xml version="1.0"?>\n<TEI xmlns="http://www.tei-c.org/ns/1.0">'
        f"<teiHeader>{header}</teiHeader><text><body>{body}</body></text></TEI>"
    ).encode()


def as_pdf(pages, trailer=""):
    """Each page is its operators, with the font /F and a picture /P."""
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        f"<</Title({TITLE})>>",
        "<</Subtype/Image/Width 1/Height 1/BitsPerComponent 8/ColorSpace/DeviceGray/Length 1>>"
        "stream\nx\nendstream",
    ]
    font = "<</Type/Font/Subtype/Type1/BaseFont/Times-Roman/Encoding/WinAnsiEncoding>>"
    for page in pages:
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 600]/Contents {len(objects) + 2} 0 R"
            f"/Resources<</Font<</F{font}>>/XObject<</P 4 0 R>>>>>>",
            f"<</Length {len(page)}>>stream\n{page}\nendstream",
        ]
    content, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n{body}\nendobj\n"
    end = f"trailer<</Root 1 0 R/Info 3 0 R/Size {len(objects) + 1}{trailer}>>"
    return f"{content}{table}{end}\nstartxref\n{len(content)}\n%%EOF".encode("cp1252")


def printed(text, depth, left=50, size=10):
    inert = text.replace("(", r"\(").replace(")", r"\)")
    return f"BT /F {size} Tf {left} {600 - depth} Td ({inert}) Tj ET\n"


def typeset(paragraphs, indent=15, gap=0, lines=12):
    """Pages with a running head that differs on left and right, and a number."""
    pages, depth = [], math.inf
    for paragraph in paragraphs:
        for number, line in enumerate(textwrap.wrap(paragraph, 64)):
            if depth >= 60 + 12 * lines:
                head = printed(["A. WRITER", TITLE][len(pages) % 2], 30)
                pages.append(head + printed(f"- {len(pages) + 1} -", 580, 190))
                depth = 60
            pages[-1] += printed(line, depth, 50 if number else 50 + indent)
            depth += 12
        depth += gap
    return pages


def in_every_format(paragraphs):
    each = partial(tagged, paragraphs=paragraphs)
    chapters = [tagged("<p>", "</p>", part) for part in (paragraphs[:2], paragraphs[2:])]
    page = f"<nav>Home</nav>{each('<div class=chapter><p>', '</div>')}<footer>Write to us.</footer>"
    markdown = "\n\n".join(paragraphs).replace(" the ", " *the* ")
    return {
        "docx": as_docx(each("<p><r><t>", "</t></r><del><r><delText>Cut.</delText></r></del></p>")),
        "odt": as_odt(each("<p>", "<annotation><p>Why?</p></annotation></p>")),
        "epub": as_epub(chapters),
        "pdf": as_pdf(typeset(paragraphs)),
        "html": f"<!doctype html><title>{TITLE}</title>{page}".encode(),
        "markdown": f"---\ntitle: {TITLE}\n---\n{markdown}".encode(),
        "tei": as_tei(each("<p>", "<note>An editor's remark.</note></p>")),
    }


FILES = in_every_format(PARAGRAPHS)
NAMES = {format: f"story.{format}" for format in FILES} | {"tei": "story.xml"}
