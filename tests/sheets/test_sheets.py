"""The parsers of tables, numbers, times and settings."""

import io
import zipfile
from contextlib import suppress
from datetime import datetime, timedelta, timezone

import openpyxl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from lms.classes import workbook, write

from grader.errors import InputError
from grader.results.policy import parse_penalty
from grader.sheets.cells import csv_text, parse_number
from grader.sheets.table import parse_table
from grader.sheets.times import parse_duration, parse_time


def table(text):
    data = text.encode() if isinstance(text, str) else text
    return parse_table(data, "t.csv", lambda row, _: "id" in row.headings, "an id")


cells = st.text('ab é,;\t"\n').map(lambda text: f"x{text}x")


@given(st.lists(st.lists(cells, min_size=2, max_size=2)), st.sampled_from(",;\t"), st.booleans())
def test_a_written_table_reads_back(rows, separator, quote_all):
    text = csv_text([["Title"], [], ["ID", "name"], *rows], separator, quote_all)
    assert [row.cells for row in table(text).rows] == rows


@given(st.text('id,;\t"\r\n \0'))
def test_any_table_is_read_or_refused(text):
    with suppress(InputError):
        assert all(len(row.cells) == 2 for row in table(f"id,name\n{text}").rows)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "name",
    [
        "Étudiant Deux",
        "Größe – “ok”",
        "LeFèvre",
        "MüLLER",
        "Sävâ-Niçvôlâ",
        "João Conceição",
        "Mª Núñez",
        "à 5 €",
        "Þórður O’Brien",
        "Öz",
        "Süß",
        "André_2",
    ],
)
def test_western_names_are_read(name, encoding):
    assert table(f"id;name\n1;{name}\n".encode(encoding)).cells(1) == [name]


SCRIPTS = {
    "cp949": "김이박최정황오민서지현수준우예",
    "gbk": "王李张刘陈伟芳娜敏静丽磊鑫喆",
    "cp950": "陳林黃張吳蔡許怡君志豪雅婷",
    "cp932": "山田佐藤鈴木高橋太郎花子さくユキ",
    "cp1251": "ИванПетровЮлия",
    "koi8_r": "ИванПетровЮлия",
}


@given(st.data())
@pytest.mark.parametrize("encoding", SCRIPTS)
def test_other_scripts_are_never_garbled(encoding, data):
    names = data.draw(
        st.lists(st.text(SCRIPTS[encoding], min_size=2, max_size=4), min_size=1, max_size=3)
    )
    text = "id,name\n" + "".join(f"1,{name}\n" for name in names)
    assert table(text).cells(1) == names
    # A character or two can be valid UTF-8 by chance, which no reader could tell.
    assume("\ufffd" in text.encode(encoding).decode(errors="replace"))
    with pytest.raises(InputError, match="Save it as UTF-8"):
        table(text.encode(encoding))


@pytest.mark.parametrize(("name", "encoding"), [("张三homework", "gbk"), ("Иванlab", "cp1251")])
def test_nor_are_they_when_joined_to_latin_letters(name, encoding):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        table(f"id,name\n1,{name}\n".encode(encoding))


def test_a_workbooks_cells_are_read_as_shown():
    book = openpyxl.load_workbook(io.BytesIO(workbook([["Read me"]], [["id", "value"]], [["id"]])))
    book.worksheets[2].sheet_state = "hidden"
    shown = {
        "0071": (71, "0000"),
        "20261234567": (20261234567.0, "General"),
        "7.125": (7.125, "0.0"),
        "85%": (0.85, "0%"),
        "=1+2": ("=1+2", "General"),
        "2026-03-04": (datetime(2026, 3, 4), "d/m/yy"),
        "2026-03-04 00:00:00": (datetime(2026, 3, 4), "d/m/yy h:mm"),
        "2026-03-04 23:59:00": (datetime(2026, 3, 4, 23, 58, 59, 999000), "m/d/yy h:mm"),
    }
    for line, (value, form) in enumerate(shown.values(), 3):
        book.worksheets[1].cell(line, 2, value).number_format = form
    book.save(data := io.BytesIO())
    found = table(data.getvalue())
    assert (found.cells(1), found.rows[0].line) == (list(shown), 3)


def test_unusable_workbooks(tmp_path, monkeypatch):
    whole = workbook([["id"], [1]])
    path = write(tmp_path / "bomb.xlsx", whole)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(2 << 20))
    monkeypatch.setattr("grader.sheets.table.MAX_MIB", 1)
    monkeypatch.setattr("grader.sheets.table.MAX_CELLS", 1000)
    for data, message in [
        (path.read_bytes(), "unpacks to over"),
        (workbook([["id"], {"XFD": 1}]), "unpacks to over"),
        (whole[:-30], "not a readable workbook"),
        (workbook([["id"], [1]], [["id"], [2]]), "Sheet and Sheet1 each have an id"),
        (workbook([["name"]]), "no header row"),
        (b"\xd0\xcf\x11\xe0", r"old \.xls"),
    ]:
        with pytest.raises(InputError, match=message):
            table(data)


@pytest.mark.parametrize(
    ("text", "number"),
    [("7,5", 7.5), ("1.000,50", 1000.5), ("1,000.50", 1000.5), ("1\xa0000", 1000), ("−２", -2)],
)
def test_numbers(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", ["1,000", "1.250", "1.2.3", "1e99", "inf", "85%", "7 5", ""])
def test_doubtful_numbers(text):
    with pytest.raises(ValueError, match=r"could be|not a number"):
        parse_number(text)


@given(st.integers(0, 99_999), st.sampled_from(".,"))
def test_two_decimals_are_never_in_doubt(cents, mark):
    assert parse_number(f"{cents // 100}{mark}{cents % 100:02}") == cents / 100


FORMS = ["%Y-%m-%dT%H:%M", "%Y/%m/%d %H:%M:%S", "%d.%m.%Y %H:%M", "%A, %d %B %Y, %I:%M %p"]
times = st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1))


@given(times, st.sampled_from(FORMS))
def test_written_times_read_back(time, form):
    assert parse_time(time.strftime(form)) == time.replace(second=0, microsecond=0) + timedelta(
        seconds=time.second * ("%S" in form)
    )


@given(times, st.sampled_from(["%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M"]))
def test_slashes_are_read_only_when_the_order_is_plain(time, form):
    if time.day > 12 or time.day == time.month:
        assert parse_time(time.strftime(form)).date() == time.date()
    else:
        with pytest.raises(ValueError, match="is ambiguous"):
            parse_time(time.strftime(form))


@pytest.mark.parametrize(
    "text",
    [
        *("Mittwoch, 4. November 2026, 21:07", "4.11.2026 21:07 Uhr", "4 nov. 2026 21h07"),
        *("miércoles, 4 de noviembre de 2026, 9:07 p. m.", "środa, 4 listopada 2026, 21:07"),
        *("среда, 4 ноября 2026, 21:07", "keskiviikko, 4. marraskuuta 2026, 21.07"),
        *(
            "2026년 11월 4일 수요일, 오후 9:07",
            "2026-11-04 오후 9:07",
            "2026年 11月 04日(水曜日) 21:07",
        ),
        *("2026年十一月4日 星期三 下午9:07", "Thứ Tư, 4 tháng 11 2026, 9:07 CH", "46330,879861111"),
    ],
)
def test_other_languages(text):
    assert parse_time(text) == datetime(2026, 11, 4, 21, 7)


def test_offsets():
    assert parse_time("2026-03-04 21:07 GMT+2") == datetime(2026, 3, 4, 19, 7, tzinfo=timezone.utc)


@pytest.mark.parametrize(
    "text",
    [
        "46085",
        "4 mars 2026 21:07 CET",
        "4 listopada 2026 21:07",
        "4 March 23:59",
        "3/14/26 23:59",
        "March 2026 23:59",
        "2026-03-04 23:59 CST",
        "",
    ],
)
def test_doubtful_times(text):
    with pytest.raises(ValueError, match="Write it like"):
        parse_time(text)


WORDS = ["2026", "03", "9" * 12, "-", ":", ".", " ", "+", "%", "days", " per day", "PM", "Z", "e9"]


@given(st.lists(st.sampled_from(WORDS)).map("".join))
@pytest.mark.parametrize("parse", [parse_time, parse_duration, parse_penalty, parse_number])
def test_a_refusal_quotes_the_text(parse, text):
    try:
        parse(text)
    except ValueError as error:
        assert str(error).startswith("'")
