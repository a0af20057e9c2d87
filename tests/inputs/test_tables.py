import random

import pytest

from agogic.errors import InputError
from agogic.files.tables import read_table


def rows(tmp_path, content):
    (path := tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return [(row["case"], row.seconds("seconds")) for row in read_table(path, ["seconds"], ["case"])]


@pytest.mark.parametrize(
    "content",
    [
        "case,seconds\nÉtude,1.5\nb,1234.25",
        "case,seconds\r\nÉtude,1.5\r\nb,1234.25\r\n".encode("utf-8-sig"),
        "case\tseconds\r\nÉtude\t1.5\r\nb\t1234.25\r\n".encode("utf-16"),
        "sep=;\rcase;seconds\rÉtude;1,5\rb;1.234,25\r".encode("cp1252"),
        'My takes, 2024\n\n Seconds , notes, "CASE",\n1.50 ,"a,\nb", Étude\n,,\n"1,234.25",,b,\n\n',
        "case,seconds,notes\nÉtude,1.5,\x1b[32m\nb,1234.25\nTotal,1235.75\n",
        "case|seconds\nÉtude|0:01.5\ncase|seconds\nb|0:20:34.25\n",
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    assert rows(tmp_path, content) == [("Étude", 1.5), ("b", 1234.25)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("case,time\na,1", "t.csv: no column called seconds"),
        ("seconds,Seconds\n1,2", "line 1: two columns"),
        ("case,seconds\n\na,1,5", "line 3: more cells than the header"),
        ("case,seconds\na,soon", "line 2: seconds 'soon' is not a number"),
        *((f"case;seconds\na;{cell}", "not a number") for cell in ("nan", "-", ".", "e5", "1.234.5", "12 34")),
        ("case,seconds\na,1e999", "too large"),
        ("case,seconds\na", "line 2: seconds is empty"),
        ('case,seconds\na,"1,234"', "could be decimals or thousands"),
        ("case;seconds\na;0,5\nb;1.234", "line 3: .* could be decimals or thousands"),
        ('seconds,case\n1,"a\n2,b\n', "line 2: not valid CSV"),
        (b"PK\3\4\0\0\x81", "save it as CSV"),
    ],
)
def test_a_table_that_cannot_be_trusted(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        rows(tmp_path, content)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("12", 12),
        ("-.5", -0.5),
        ("\u22120,5", -0.5),
        ("5.", 5),
        ("1.5E+03", 1500),
        ("1\u00a0234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("1.234.567", 1234567),
    ],
)
def test_numbers_as_spreadsheets_write_them(tmp_path, cell, value):
    assert rows(tmp_path, f"case;seconds\na;{cell}") == [("a", value)]


def test_any_text_is_read_or_refused_by_name(tmp_path):
    generator = random.Random(0)
    pieces = [*',,,;\t|""\n\n\r .:-e', "1", "234", "seconds", "case", "total", "\0", "\u0663", "\u2028", "\xa0"]
    for _ in range(1500):
        try:
            found = rows(tmp_path, "case,seconds\n" + "".join(generator.choices(pieces, k=generator.randrange(12))))
        except InputError as error:
            assert str(error).startswith(str(tmp_path / "t.csv"))
        else:
            assert all(abs(seconds) < float("inf") for _, seconds in found)
