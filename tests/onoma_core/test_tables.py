import csv
import gzip
import io
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.formats.inputs import read_documents

TEXTS = ['Inés said "no", and left Gießen; twice.', "It rained for a week."]
ROWS = [["id", "body", "city"], ["a7", TEXTS[0], "Oslo"], ["b8", TEXTS[1], "New York"]]
FORMS = {
    "clean": ROWS,
    "title": [["Harbour report"], [], *ROWS],
    "export details": [["Exported", "2024-01-31"], ["By", "Orla"], *ROWS],
    "two header rows": [["Record", "", ""], *ROWS],
    "empty rows": [ROWS[0], [], ROWS[1], ["", "", ""], ROWS[2], [" "]],
    "empty columns": [["", *row, ""] for row in ROWS],
    "capitals": [["ID ", " BODY", "city"], *ROWS[1:]],
    "joined": [*ROWS[:2], ROWS[0], ROWS[2]],
}
EXPECTED = [Document(id, text, meta={"city": city}) for id, text, city in ROWS[1:]]


def read(path, text_column=None):
    return list(read_documents([Path(path)], text_column=text_column))


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("a.xlsx")
    return "a.xlsx"


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("text_column", [None, "Body"])
def test_tables_as_people_save_them(write, form, text_column):
    assert read(workbook(Data=FORMS[form]), text_column) == EXPECTED
    for separator in ",;\t|":
        for encoding in ("utf-8-sig", "utf-16", "cp1252"):
            content = as_csv(FORMS[form], delimiter=separator).encode(encoding)
            assert read(write("a.csv", content), text_column) == EXPECTED, (separator, encoding)
            assert read(write("a.tsv.gz", gzip.compress(content)), text_column) == EXPECTED


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text('ab é,;|\t"\r\n=', min_size=1), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_text_survives_a_csv_cell(write, texts, separator, quoting):
    content = as_csv([["id", "text"], *enumerate(texts)], delimiter=separator, quoting=quoting)
    is_ambiguous = separator == "\t" and any(text.count("\t") == text.count("\n") > 0 for text in texts)
    with pytest.raises(InputError, match="stray quotes") if is_ambiguous else nullcontext():
        assert [document.text for document in read(write("a.csv", content))] == texts


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "text\nOrla, who left\nTavish, who came\n", ["Orla, who left", "Tavish, who came"]),
        ("a.csv", 'id, text\n1, "Orla, who left"\n', ["Orla, who left"]),
        ("a.csv", "sep=;\nid;text\n1;Orla, who left\n", ["Orla, who left"]),
        ("a.csv", ",review\n0,Orla left.\n1,\n", ["Orla left.", ""]),
        ("a.csv", "type,body\ntext,Orla left for the week.\nimage,A photo of the sea\n", None),
        ("a.tsv", 'id\ttext\n1\t"No" said Orla\n2\t"Why\n', ['"No" said Orla', '"Why']),
        ("a.csv", "年,客户评论内容\n1990,我去了北京。\n", ["我去了北京。"]),
        ("a.csv", "year,Why did you leave?\n1990,It rained.\n", ["It rained."]),
        ("a.txt", "Report\t\r\nid\ttext\r\n1\tOrla left.\r\n", ["Orla left."]),
        ("a.txt", "id\ttext\r\n1\tOrla left.\r\n", ["Orla left."]),
    ],
)
def test_awkward_delimited_files(write, name, content, texts):
    expected = texts or ["Orla left for the week.", "A photo of the sea"]
    assert [document.text for document in read(write(name, content))] == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("title,body\nOrla left Oslo today,She had been there for years.\n", "'title' or 'body'"),
        ("first,last\nOrla,Finch\n", "none of 'first', 'last'"),
        ("1,Orla left Oslo today\n2,It rained for a week\n", "line 1 does not look like a header"),
        ("Orla left Oslo today\nIt rained for a week\n", "does not look like a header"),
        ("Harbour report\n\nbody\nOrla left.\n", "does not look like a header"),
        ("id,text\n1,Orla, who left\n", "line 2 has 3 cells"),
        ("id,text,year\n1,Orla\nleft,1990\n", "line 2 has 2 cells"),
        ('id,text\n1,"Orla left\n2,It rained\n', "line 2 is not valid CSV"),
        ("ham,Orla left Oslo today\nspam,It rained for a week\n", "may have no header"),
        ("ham,Did Orla leave Oslo?\nham,It rained for a week\n", "may have no header"),
        ("Report,Q1\nBy,Orla\n\nid,body\n1,Orla left Oslo.\n", "could be at .*line 1 or at .*line 4"),
        ("id,text\n1,\n", "'text' is empty"),
        ("id,text\n", "Found no documents"),
    ],
)
def test_an_ambiguous_table_names_the_cause(write, content, message):
    with pytest.raises(InputError, match=message):
        read(write("a.csv", content))


def test_a_text_file_with_the_named_column_is_a_table(write):
    assert read(write("a.txt", as_csv(FORMS["title"], delimiter=";")), "body") == EXPECTED


def test_a_wrong_text_column_lists_the_columns(write):
    with pytest.raises(InputError, match="no column 'story', only 'id', 'body', 'city'"):
        read(write("a.csv", as_csv(ROWS)), "story")


def test_columns_named_like_ours_are_kept(write):
    [document] = read(write("a.csv", "text,status,body,n,n\nHi,open,Orla left.,1,2\n"), "body")
    assert document.meta == {"input_text": "Hi", "input_status": "open", "n": "1", "n_5": "2"}


def test_the_sheets_with_the_text_are_read():
    notes, more = [["Made by hand"]], [["body"], [1990], ["Orla_x000D_\nleft."]]
    assert read(workbook(Notes=notes, Data=ROWS)) == EXPECTED
    documents = read(workbook(Notes=notes, Data=ROWS, More=more), "body")
    assert [document.text for document in documents] == [*TEXTS, "1990", "Orla\r\nleft."]
    with pytest.raises(InputError, match="sheets 'Data', 'Again'"):
        read(workbook(Data=ROWS, Again=ROWS))


def test_parquet_keeps_its_types():
    day = datetime(2024, 1, 31)
    columns = {"id": [7.0, 8.0], "body": [TEXTS[0], None], "day": [day, None], "size": [float("nan"), 2]}
    pyarrow.parquet.write_table(pyarrow.table(columns), "a.parquet")
    assert read("a.parquet") == [
        Document("7", TEXTS[0], meta={"day": day, "size": None}),
        Document("8", "", meta={"day": None, "size": 2}),
    ]


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "pdf", "docx"])
@pytest.mark.parametrize("content", [b"", b"id,text\n1,Orla left.\n"])
def test_a_damaged_file_is_refused(write, suffix, content):
    with pytest.raises(InputError, match=f"a.{suffix} cannot be read as"):
        read(write(f"a.{suffix}", content))


def test_a_value_called_text_is_not_taken_for_the_header(write):
    file = write(
        "a.csv", "kind,body\nimage,Orla took this in Oslo\ntext,Tom came home\nvideo,It rained all week\n"
    )
    with pytest.raises(InputError, match="The header could be at"):
        list(read_documents([file]))
    assert len(list(read_documents([file], text_column="body"))) == 3


def test_stray_quotes_in_two_rows_of_a_tsv_do_not_join_them(write):
    texts = ['"Orla left', "It rained", 'said Tom"']
    file = write("a.tsv", "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts)))
    with pytest.raises(InputError, match="lines 2 to 4 are either one record"):
        list(read_documents([file]))
