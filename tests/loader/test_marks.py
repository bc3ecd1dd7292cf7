"""Every form of right work, through the real command and the confined child."""

from commands import batch, exercise, solution
from loader.forms import FORMS
from loader.works import as_bytes


def test_right_work_in_every_form_earns_full_marks_and_bad_files_stop_nothing(tmp_path):
    right = solution("cost_function")
    handins = {name: form(right) for name, form in FORMS.items()}
    handins["report.pdf"] = b"%PDF-1.7"
    handins["cut.ipynb"] = FORMS["cells.ipynb"](right)[:-99]
    handins["error.py"] = right.replace("def squared_loss(", "def squared_loss((")
    for number, (name, content) in enumerate(handins.items()):
        folder = tmp_path / "class" / f"s{number}"
        folder.mkdir(parents=True)
        (folder / name).write_bytes(as_bytes(content))
    by_student = batch("cost_function", tmp_path / "class", tmp_path / "out", "--jobs", 1)
    cards = {name: by_student[f"s{number}"] for number, name in enumerate(handins)}

    assert [name for name in FORMS if cards[name]["score"] != cards[name]["max_score"]] == []
    assert cards["plain.py"]["notes"] == []
    assert not any("Skipped" in note for note in cards["lab.ipynb"]["notes"])
    assert "PDF" in cards["report.pdf"]["message"]
    assert "truncated" in cards["cut.ipynb"]["message"]
    broken = exercise(cards["error.py"], "squared_loss")
    assert broken["diagnosis"]["id"] == "syntax_error"
    assert cards["error.py"]["score"] == cards["error.py"]["max_score"] - broken["max_score"]
