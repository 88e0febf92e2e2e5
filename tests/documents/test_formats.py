from contextlib import suppress
from random import Random

import pytest

from models.errors import InputError
from tests.damage import ROUNDS, damaged
from tests.documents.samples import (
    FILES,
    NAMES,
    TEXT,
    TITLE,
    as_docx,
    as_epub,
    as_odt,
    as_pdf,
    as_tei,
    printed,
)
from tests.uploads.samples import FORMATS

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(512, b"\0")
LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'a' * 64}>/U<{'b' * 64}>>>"
DRM = {"META-INF/encryption.xml": '<e><CipherReference URI="part%201.xhtml"/></e>'}
SCAN = "300 0 0 300 0 0 cm /P Do"


@pytest.mark.parametrize("format", FILES)
def test_every_format_gives_the_story_and_nothing_else(extract, format):
    assert extract(NAMES[format].upper(), FILES[format]) == (TEXT, TITLE, format)


@pytest.mark.parametrize("name", ["story.txt", "story", "story.docx"])
@pytest.mark.parametrize("format", [format for format in FILES if format != "markdown"])
def test_the_content_outranks_the_name(extract, format, name):
    assert extract(name, FILES[format]) == (TEXT, TITLE, format)


REFUSED = {
    "scanned PDF": ("a.pdf", as_pdf([printed("Scanned by Ann", 30) + SCAN] * 2)),
    "2 of its 3 pages": ("a.pdf", as_pdf([printed(TEXT[:80], 90), SCAN, SCAN])),
    "encrypted PDF": ("a.pdf", as_pdf([printed("Secret", 90)], LOCK)),
    "encrypted Office": ("a.docx", OLE + "EncryptedPackage".encode("utf-16-le")),
    "encrypted. Save": ("a.odt", as_odt("", "<encryption-data/>")),
    "encrypted with DRM": ("a.epub", as_epub(["x"], **DRM)),
    "old Word": ("a.doc", OLE),
    "old Office": ("a.txt", OLE),
    "RTF": ("a.txt", r"{\rtf1 Hello}"),
    "picture": ("a.pdf", b"\xff\xd8\xff\xe0"),
    "root is <rss>": ("a.txt", '<?xml version="1.0"?><rss>Hello</rss>'),
    "a workbook": ("a.docx", FORMATS["news.xlsx"]),
    "cut short": ("a.docx", FILES["docx"][:300]),
    "not a pdf": ("a.pdf", "Hello"),
    "holds no text": ("a.html", "<script>draw()</script>"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_read_is_named(extract, message):
    with pytest.raises(InputError, match=message):
        extract(*REFUSED[message])


def test_a_word_file_is_read_with_its_changes_accepted(extract):
    body = """
        <sdt><sdtPr><docPartObj><docPartGallery w:val="Table of Contents"/></docPartObj></sdtPr>
          <p><r><t>Contents</t></r></p></sdt>
        <p><pPr><pStyle w:val="TOC1"/></pPr><r><t>One 3</t></r></p>
        <p><pPr><rPr><del/></rPr></pPr><r><t>A well</t><noBreakHyphen/></r></p>
        <p><ins><r><t>kept </t></r></ins><moveFrom><r><t>boat</t></r></moveFrom>
          <r><instrText>HYPERLINK x</instrText></r><r><t>fer</t><softHyphen/></r><r><t>ry</t></r>
          <r><rPr><vanish/></rPr><t>hidden</t></r><r><br/><t>left</t><tab/><t>late.</t></r></p>
        <AlternateContent><Choice><p><r><t>Box</t></r></p></Choice>
          <Fallback><p><r><t>Box</t></r></p></Fallback></AlternateContent>
        <tbl><tr><tc><p><r><t>Cell</t></r></p></tc></tr></tbl>"""
    assert extract("a.docx", as_docx(body)).text == "A well-kept ferry\nleft late.\n\nBox\n\nCell"


def test_an_opendocument_text_loses_its_notes_and_deletions(extract):
    body = """<tracked-changes><deletion><p>Cut.</p></deletion></tracked-changes><h>One</h>
        <p>It<s/>ra<span>in</span>ed<note><p>A note.</p></note>,<line-break/>hard.</p>"""
    assert extract("a.odt", as_odt(body)).text == "One\n\nIt rained,\nhard."


def test_tei_gives_one_reading(extract):
    body = """<head>One</head>
        <p>The <choice> <sic>fery</sic> <corr>ferry</corr> </choice> <del>sank</del>de-
           <lb break="no"/>parted<ref target="#n1">1</ref> <pb n="2"/><fw>Page 2</fw>at
           <app><lem>dawn</lem><rdg>dusk</rdg></app>.</p>
        <lg><l>Row,</l>
            <l>row.</l></lg><div type="notes"><head>Notes</head></div>"""
    assert extract("a.xml", as_tei(body)).text == "One\n\nThe ferry departed at dawn.\n\nRow,\nrow."


def test_xml_reads_no_other_file(extract, tmp_path):
    (secret := tmp_path / "secret").write_text("Secret")
    entity = f'<!DOCTYPE TEI [<!ENTITY a SYSTEM "{secret.as_uri()}">]>'
    with pytest.raises(InputError, match="entity"):
        extract("a.xml", f"{entity}<TEI><p>Hello &a;</p></TEI>")
    named = '<!DOCTYPE TEI SYSTEM "tei.dtd"><TEI><p>Yes&mdash;no</p></TEI>'
    assert extract("a.xml", named).text == "Yes—no"


def test_markdown_loses_its_markup(extract):
    content = (
        "# One\n\nA [link](http://a.b), ![x](y.png)**bold**[^1] &amp;\n`code`.\n\n"
        "\tIndented.\n\n```\nrun()\n```\n\n> Quoted.\n\n[^1]: A note.\n"
    )
    assert extract("a.md", content)[:2] == (
        "One\n\nA link, bold & code.\n\nIndented.\n\nQuoted.",
        "One",
    )


def test_a_book_loses_its_notes_and_page_numbers(extract):
    chapter = """<p><a id="x"/>It <span epub:type="pagebreak">7</span>rained<a href="#n"
        epub:type="noteref">1</a>.</p><aside epub:type="footnote">A note.</aside>"""
    assert extract("a.epub", as_epub([chapter])).text == "It rained."


@pytest.mark.parametrize("format", FILES)
def test_a_damaged_file_gives_text_or_a_message(extract, format):
    random = Random(0)
    for _ in range(ROUNDS):
        with suppress(InputError):
            assert extract(NAMES[format], damaged(FILES[format], random)).text.encode().strip()
