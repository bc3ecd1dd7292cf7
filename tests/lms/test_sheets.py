"""The parsers of tables, numbers, times and settings."""

from contextlib import suppress
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import InputError
from grader.results.export.cells import csv_text
from grader.results.export.lateness import parse_penalty
from grader.sheets.numbers import parse_number
from grader.sheets.table import decode, parse_table
from grader.sheets.times import parse_duration, parse_time


def table(text):
    return parse_table(text, "t.csv", lambda found: "id" in found, "an id")


cells = st.text('ab é,;\t"\n').map(lambda text: f"x{text}x")


@given(st.lists(st.lists(cells, min_size=2, max_size=2)), st.sampled_from(",;\t"), st.booleans())
def test_a_written_table_reads_back(rows, separator, quote_all):
    text = csv_text([["Title"], [], ["ID", "name"], *rows], separator, quote_all)
    assert [row.cells for row in table(text).rows] == rows


@given(st.text('id,;\t"\r\n \0'))
def test_any_table_is_read_or_refused(text):
    with suppress(InputError):
        assert all(len(row.cells) == 2 for row in table(f"id,name\n{text}").rows)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("id;name\n1;Étudiant Deux\n", each) for each in ("utf-8", "utf-16", "cp1252")),
        ("id;name\n1;Schüler Größe – “ok”\n", "cp1252"),
        # Each of these could pass for text in a Windows code page.
        *((f"id,name\n1,{each}\n", "utf-8") for each in ("Sävâ-Niçvôlâ", "−1.5", "\x1b[0m学生")),
    ],
)
def test_encodings(text, encoding):
    assert decode(text.encode(encoding), "t.csv") == text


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
        with pytest.raises(ValueError, match="in doubt"):
            parse_time(time.strftime(form))


def test_other_languages_and_offsets():
    assert parse_time("Mittwoch, 4. März 2026, 21:07") == datetime(2026, 3, 4, 21, 7)
    assert parse_time("2026-03-04 21:07 GMT+2") == datetime(2026, 3, 4, 19, 7, tzinfo=timezone.utc)


@pytest.mark.parametrize(
    "text",
    ["46085.5", "4 March 23:59", "3/14/26 23:59", "March 2026 23:59", "2026-03-04 23:59 CST", ""],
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
