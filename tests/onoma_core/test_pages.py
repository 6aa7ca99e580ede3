import gzip
import sys
import zipfile
from pathlib import Path

import matplotlib
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from onoma_core.errors import InputError
from onoma_core.formats.inputs import read_documents

PAGE = """<html><head><title>News</title><style>p {}</style><script>var Oslo</script></head>
<body><h1>Harbour</h1><!-- Lima --><p>Inés <b>F</b>inch   left
Smith &amp; Co.<br>Twice.</p><table><tr><td>Orla<td>Bergen</table>"""
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def read(path):
    [document] = read_documents([Path(path)])
    return document


def pdf(*pages):
    with matplotlib.rc_context({"pdf.fonttype": 42}), PdfPages("a.pdf") as out:
        for text in pages:
            figure = Figure()
            figure.text(0.1, 0.5, text)
            out.savefig(figure)
    return "a.pdf"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_html_gives_the_text_that_a_reader_sees(write, encoding):
    text = read(write("a.html", PAGE.encode(encoding))).text
    assert text == "News\n\nHarbour\n\nInés Finch left Smith & Co.\nTwice.\n\nOrla\n\nBergen"


def test_old_html_keeps_its_lines_and_what_follows_its_end(write):
    page = "<center>Oslo</center><center>Lima</center><pre>Hi\r\n\r\n<b>Orla</b>\nleft</pre></html><p>Bergen"
    assert read(write("a.html", page)).text == "Oslo\n\nLima\n\nHi\n\nOrla\nleft\n\nBergen"


def test_html_may_declare_another_encoding(write):
    page = '<meta charset="windows-1251"><p>Иван уехал'
    assert read(write("a.htm", page.encode("cp1251"))).text == "Иван уехал"


def test_html_that_is_too_deep_is_refused_and_not_cut(write):
    with pytest.raises(InputError, match="nested over the limit"):
        read(write("a.html", "<div>" * 5000 + "Orla"))


def test_a_pdf_says_where_its_pages_start(write):
    document = read(pdf("Inés left\nOslo.", "", "It rained."))
    assert document.text == "Inés left\nOslo.\n\n\n\nIt rained."
    assert document.meta == {"page_starts": [0, 17, 19], "pages_without_text": [2]}
    assert read(write("unnamed", gzip.compress(Path("a.pdf").read_bytes()))).text == document.text


def test_a_name_keeps_its_hyphen_at_the_end_of_a_line():
    assert read(pdf("Rolls-\nRoyce left Rotter-\ndam.")).text == "Rolls-Royce left Rotterdam."


def test_a_scan_is_not_taken_for_a_text_without_entities():
    with pytest.raises(InputError, match="OCR"):
        read(pdf(""))


def test_docx_has_its_tables_footnotes_and_accepted_changes():
    def run(text, style=""):
        return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'

    changes = f"<w:del>{run('Lima')}</w:del><w:ins>{run('Oslo')}</w:ins>"
    note = '<w:r><w:footnoteReference w:id="1"/></w:r>'
    body = f"<w:p>{run('I', '<w:b/>')}{run('nés left ')}{changes}{note}</w:p>"
    body += f"<w:tbl><w:tr><w:tc><w:p>{run('Bergen')}</w:p></w:tc></w:tr></w:tbl>"
    with zipfile.ZipFile("a.docx", "w") as docx:
        docx.writestr("word/document.xml", f"<w:document {WORD}><w:body>{body}</w:body></w:document>")
        footnote = f'<w:footnote w:id="1"><w:p>{run("Says Orla.")}</w:p></w:footnote>'
        docx.writestr("word/footnotes.xml", f"<w:footnotes {WORD}>{footnote}</w:footnotes>")
    assert read("a.docx").text == "Inés left Oslo\n\nBergen\n\nSays Orla."


def test_a_missing_library_names_its_extra(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(InputError, match=r"onoma\[documents\]"):
        read(write("a.pdf", "x"))
