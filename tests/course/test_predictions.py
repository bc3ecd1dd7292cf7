"""A table of predictions gives the same values however it was saved, or a clear message."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.predictions import read_predictions, read_reference, without_values
from grader.errors import InputError

REFERENCE = read_reference("id,kind,price\n07,Café,1.5\n12,bar,2\n3,bar,1\n".encode(), "p.csv")
CLEAN = "id,kind,price\n3,bar,1\n07,Café,0.5\n12,bar,2\n"
SAVED = {
    "clean": CLEAN.encode(),
    "excel": CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "capitals": f"My predictions\n\n{CLEAN.upper()},,\n".encode("utf-8-sig"),
    "pandas": ",price,kind,id\n0,True,bar,3.0\n1,5e-1,Café,7.0\n2,2,bar,12.0\n".encode(),
    "savetxt": "# id,kind,price\n3.0e+00,bar,1\n7.0e+00, Café, .5\n1.2e+01,bar,2\n".encode(),
}
REFUSED = {
    CLEAN.replace("12,bar,2\n", ""): r"lacks 1 id \('12'\)",
    CLEAN + "4,bar,1\n": r"has 1 id not asked for \('4'\)",
    CLEAN + "7,bar,1\n": "more than one row for the id '07', '7'",
    CLEAN.replace("price", "cost"): "no column 'price'. Its columns are 'id', 'kind', 'cost'",
    CLEAN.partition("\n")[2]: "no header row",
    CLEAN.replace("0.5", "nan"): "line 3: in the column 'price', 'nan' is not a number",
    CLEAN.replace("0.5", '"1,200"'): "'1,200' is not a number",
    CLEAN.replace("Café", ""): "line 3: in the column 'kind', the cell is empty",
    "id" + "," * 9000 + "\n" + "1\n" * 9000: "too large",
    "x" * 5_000_000: "over 4 MiB",
    "PK\x03\x04": "Save the table itself as CSV",
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_rows_are_matched_by_id_however_the_file_was_saved(data):
    table = read_predictions(data, "p.csv", REFERENCE)
    assert {name: column.tolist() for name, column in table.items()} == {
        "id": ["07", "12", "3"],
        "kind": ["Café", "bar", "bar"],
        "price": [0.5, 2, 1],
    }


@pytest.mark.parametrize(("text", "words"), REFUSED.items(), ids=REFUSED.values())
def test_a_kit_and_the_full_key_refuse_a_bad_file_alike(text, words):
    for reference in (REFERENCE, without_values(REFERENCE)):
        with pytest.raises(InputError, match=words):
            read_predictions(text.encode(), "p.csv", reference)


@pytest.mark.parametrize("typed", ["-1,234.5", "-1.234,5", "−1 234,5", "-１２３４．５", "-1234,5"])
def test_a_number_is_read_as_it_is_typed(typed):
    data = CLEAN.replace("0.5", f'"{typed}"').encode()
    assert read_predictions(data, "p.csv", REFERENCE)["price"][0] == -1234.5


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, len(CLEAN)), st.integers(0, 5), st.text(',;\t"\n\r\0 .e+-19xé', max_size=5))
def test_a_damaged_file_is_read_whole_or_refused(at, length, noise):
    data = (CLEAN[:at] + noise + CLEAN[at + length :]).encode()
    with suppress(InputError):
        assert list(map(len, read_predictions(data, "p.csv", REFERENCE).values())) == [3, 3, 3]
