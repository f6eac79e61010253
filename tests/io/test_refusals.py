import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mmdcore import InputError
from mmdcore.io import files, read_metadata, read_table

TABLE = "sample,a,b\nS1,1,2\nS2,3,4\nS3,5,6\n"


def zipped(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def workbook(*sheets, stray=None):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for number, title in enumerate(sheets):
        sheet = book.create_sheet(title)
        for row in [["sample", "a", "b"], ["S1", number, 2], ["S2", 3, 4]]:
            sheet.append(row)
        if stray:
            sheet[stray] = 1
    book.save(buffer)
    return buffer.getvalue()


REFUSALS = {
    "duplicate sample ids 'S1'.*number 1 and number 3.*Rename": TABLE.replace("S3", "S1"),
    "duplicate feature ids 'a'": TABLE.replace(",b", ",a"),
    r"row 3 \('S2'\), column 'b': 'four' is not a number.*--missing": TABLE.replace("4", "four"),
    "'#DIV/0!' is not a number": TABLE.replace("4", "#DIV/0!"),
    "sample number 2 has values but no name": TABLE.replace("S2", ""),
    "row 4: 2 cells, but the header on row 1 has 3": TABLE[:-3],
    "row 2: a cell runs on.*quotation mark": TABLE.replace("S1", '"S1').replace(",", "\t"),
    "row 3, column 'b': '4,5' does not use the decimal mark": "id;a;b\nS1;1.5;2\nS2;3;4,5\n",
    "row 2: '1,200' could hold.*--decimal": "id\ta\tb\nS1\t1,200\t2\nS2\t3\t4\n",
    "row 2: '1.200' could hold.*--decimal": "id\ta\tb\nS1\t1.200\t2\nS2\t3\t4\n",
    "no header: row 1": TABLE.partition("\n")[2],
    "no column of names.*'S1'": "S1,S2\n10,2\n30,4\n",
    "is empty": " \n",
    "is an empty table: it needs": "sample,a,b\n",
    "holds no numbers": "sample,a,b\nS1,x,y\nS2,z,w\n",
    "single column": "S1\nS2\nS3\n",
    "truncated or damaged archive.*end-of-stream": gzip.compress(TABLE.encode())[:-9],
    "truncated or damaged archive.*zip": workbook("Data")[:-50],
    "truncated, or is not a BIOM table": '{"id": null, "rows": [{"id": "a"',
    "is not a BIOM table": b"\x89HDF\r\n\x1a\n\0\0",
    "Unpack it": zipped("table.csv", TABLE),
    "several sheets.*'Raw', 'Scaled'.*--sheet": workbook("Raw", "Scaled"),
    "not a table in any known format": bytes(range(256)) * 5,
    "above the limit": workbook("Data", stray="XFD1000000"),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_the_message_names_the_file_and_the_cause(saved, message):
    with pytest.raises(InputError, match=rf"table\.dat.*{message}"):
        read_table(saved(REFUSALS[message]))


def test_the_remedies_work(saved):
    doubtful = "id\ta\tb\nS1\t1.200\t2\nS2\t3\t4\n"
    assert read_table(saved(doubtful), decimal=",").loc["S1", "a"] == 1200
    assert read_table(saved(doubtful), decimal=".").loc["S1", "a"] == 1.2
    assert read_metadata(saved(doubtful), decimal=",").loc["S1", "a"] == 1200
    assert read_table(saved(workbook("Raw", "Scaled")), sheet="Scaled").loc["S1", "a"] == 1


def test_what_is_not_a_table(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match="cannot be read"):
            read_table(path)
    with pytest.raises(InputError, match="rows and columns have names"):
        read_table(np.ones((3, 3)))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda x: zipped("u/data/taxonomy.tsv", x)])
def test_the_limit_on_unpacked_size(saved, monkeypatch, pack):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    assert read_table(saved(pack(TABLE.encode().ljust(1000)))).shape == (3, 2)
    with pytest.raises(InputError, match="limit of 1,000 bytes"):
        read_table(saved(pack(TABLE.encode().ljust(1001))))


def test_the_limit_on_cells(saved, monkeypatch):
    frame = read_table(saved(TABLE))
    monkeypatch.setattr(files, "MAX_CELLS", 5)
    for source in (saved(TABLE), frame):
        with pytest.raises(InputError, match="limit of 5 cells"):
            read_table(source)


PIECES = [*',,,\t;\n\n\n" #!\0', "1", "2", "0.5", "S1", "S2", "id", "taxon", "NA", "Total", "Label"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_text_is_read_or_refused(saved, pieces):
    for read in (read_table, read_metadata):
        try:
            table = read(saved("".join(pieces)))
        except InputError as error:
            message = str(error)
        else:
            assert table.index.is_unique
            assert table.columns.is_unique
            continue
        assert "table.dat" in message
