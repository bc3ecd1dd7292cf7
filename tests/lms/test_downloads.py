"""Who handed in what, for each layout, as a zip and as a folder."""

import os
import tempfile
import zipfile
from datetime import datetime, timezone
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lms.classes import MOODLE, receipt, submission, unzipped, write, zipped

from grader.errors import InputError
from grader.lms.download import read_download, unique_ids
from grader.scorecard import to_json


@pytest.fixture(params=["zip", "folder", "wrapped zip"])
def read(request, tmp_path):
    def read(files, roster=None, **options):
        files = files if isinstance(files, dict) else {name: name for name in files}
        if request.param == "wrapped zip":
            files = {f"week 3 submissions/{name}": text for name, text in files.items()}
            files["__MACOSX/week 3 submissions/._a.py"] = ""
        pack = unzipped if request.param == "folder" else zipped
        source = pack(tmp_path / "source", files)
        download = read_download(source, roster and write(tmp_path / "r.csv", roster), **options)
        assert_accounted_for(download, source, files)
        return download

    return read


def assert_accounted_for(download, source, files):
    places = [each.path for each in download.left_out]
    for entry in download.entries:
        whole = [Path(entry.handin.path).relative_to(source).as_posix()]
        places += whole if entry.handin.members is None else entry.handin.members
    for name in files:
        assert any(name == place or name.startswith(f"{place}/") for place in places), name


def work(download):
    """The names of each student's files."""
    found = {}
    for entry in download.entries:
        path, members = Path(entry.handin.path), entry.handin.members
        if members is None:
            inside = [each.relative_to(path) for each in path.rglob("*") if each.is_file()]
            names = [each.as_posix() for each in inside] if path.is_dir() else [path.name]
        found[entry.student.id] = sorted(names if members is None else members.values())
    return found


def superseded(download):
    return [each.path.rpartition("/")[2] for each in download.left_out if each.superseded]


def test_plain(read):
    download = read(
        [
            *("a.py", "a.ipynb", "b/hw.py", "b/lib/util.py", "ann.lee.py", "ann.kim.py.txt"),
            *("c.pdf", "d.zip", "README.md", "grades.csv", ".DS_Store", "lab_1_2_x.py"),
        ]
    )
    assert download.layout == "plain"
    assert work(download) == {
        "a": ["a.ipynb", "a.py"],
        "ann.kim": ["ann.kim.py.txt"],
        "ann.lee": ["ann.lee.py"],
        "b": ["hw.py", "lib/util.py"],
        "c": ["c.pdf"],
        "d": ["d.zip"],
        "lab_1_2_x": ["lab_1_2_x.py"],
    }


@pytest.mark.parametrize(
    "names",
    [
        ["lab_3_20261234_a.py", "lab_3_20261235_b.py"],
        ["cs_2290_2026_a.py", "cs_2290_2026_b.py"],
        ["a_2026_11_14.py", "b_2026_11_14.py"],
        ["hw_a_v_2026-03-04-10-00-00_x.py", "hw_b_v_2026-03-04-10-00-00_x.py"],
    ],
)
def test_names_that_only_resemble_a_platforms(read, names):
    assert work(read(names)) == {name.removesuffix(".py"): [name] for name in names}


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (["a/hw.py"], ["a"]),
        (["a/src/hw.py"], ["a"]),
        (["a/hw.py", "a/helpers.py"], ["a"]),
        (["week3/a.py", "week3/b.py", "notes.txt"], ["a", "b"]),
        (["week3/week3/a/hw.py", "week3/week3/b/hw.py", "week3.zip"], ["a", "b"]),
        (["submissions/a.py"], ["a"]),
        (["submissions/a.py", "submissions/b.py", "solution.py"], ["a", "b"]),
        (["a.py", "out/batch.json", "out/scorecards/a.json"], ["a"]),
    ],
)
def test_a_lone_folder_is_a_student_or_wrapping(read, files, students):
    assert list(work(read(files, assignment="hw"))) == students


def test_a_browsers_copy_is_the_same_student(read):
    files = [
        "bob.py",
        "bob (1).py",
        "bob(2).ipynb",
        "ann/hw.py",
        "ann (1)/hw.py",
        "eve.py",
        "eve - Copy.py",
    ]
    assert work(read(files)) == {
        "ann": ["hw.py", "old copy/ann/hw.py"],
        "bob": ["bob(2).ipynb", "old copy/bob (1).py", "old copy/bob.py"],
        "eve": ["eve.py", "old copy/eve - Copy.py"],
    }


@pytest.mark.parametrize(
    ("names", "roster"),
    [
        (["Team (1)", "Team (2)"], None),
        (["fit", "fit (1)", "fit (2)", "fit (3)"], None),
        (["submission", "submission (1)"], None),
        (["kim", "kim (2026001)"], None),
        (["kim", "kim (2)"], "id\nkim\nkim (2)\n"),
    ],
)
def test_numbered_names_that_are_different_people(read, names, roster):
    assert list(work(read([f"{name}.py" for name in names], roster, assignment="fit"))) == names


def test_the_platform_can_be_named(read):
    names = ["ann_2026_11_a.py", "bob_2027_12_b.py"]
    assert list(work(read(names))) == ["2026", "2027"]
    assert list(work(read(names, platform="plain"))) == [name[:-3] for name in names]
    with pytest.raises(InputError, match="named as moodle names"):
        read(names, platform="moodle")


def test_a_named_platform_needs_no_majority(read):
    download = read(["a_7_1_hw.py", "solution.py", "demo.py"], platform="canvas")
    assert (download.layout, work(download)) == ("canvas", {"7": ["hw.py"]})


def test_canvas(read):
    download = read(
        [
            "astudent_48211_9001_hw.py",
            "astudent_48211_9107_hw-1.py",
            "astudent_48211_9108_helpers-2.py",
            "deuxétudiant_LATE_48212_9002_20261234_hw.ipynb",
            "team_2_48213_9003_part-1.py",
            "team_2_48213_9004_part-2.py",
            "bstudent_48214_text.html",
            "cstudent_48215_9005_LATE_48211_9999_hw.py",
            "stray.py",
        ]
    )
    assert download.layout == "canvas"
    assert work(download) == {
        "48211": ["helpers.py", "hw.py"],
        "48212": ["20261234_hw.ipynb"],
        "48213": ["part-1.py", "part-2.py"],
        "48214": ["text.html"],
        "48215": ["LATE_48211_9999_hw.py"],
    }
    assert [entry.student.id for entry in download.entries if entry.late] == ["48212"]
    assert superseded(download) == ["astudent_48211_9001_hw.py"]


def test_canvas_anonymous(read):
    download = read(["anon_aB3xY_9001_hw.py", "LATE_anon_Ab3Xy_9002_hw.py", "anon_12345_9_hw.py"])
    assert list(work(download).values()) == [["hw.py"]] * 3
    assert sum(entry.late for entry in download.entries) == 1


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle(read, joint):
    download = read(
        [
            f"Student Same_70413_assignsubmission_file{joint}hw_2.py",
            f"Student Same_70413_assignsubmission_onlinetext{joint}onlinetext.html",
            f"Student Same_70414_assignsubmission_file{joint}x_70413_assignsubmission_file_a.py",
            f"Default group_assignsubmission_file{joint}hw.py",
        ]
    )
    assert work(download) == {
        "70413": ["hw_2.py", "onlinetext/onlinetext.html"],
        "70414": ["x_70413_assignsubmission_file_a.py"],
        "Default group": ["hw.py"],
    }


def test_blackboard(read):
    first, second, third = (f"Lab_3_s_a_attempt_2026-03-0{day}-21-07-55" for day in (2, 3, 4))
    download = read(
        {
            f"{first}.txt": receipt("Student A", "s_a"),
            f"{first}_hw.py": "",
            f"{second}.txt": receipt("Student A", "s_a", ("my hw.py", f"{second}_my20hw.py")),
            f"{second}_my20hw.py": "",
            f"{second}_notes.txt": "",
            f"{third}.txt": receipt("Student A", "s_a"),
            f"{third}_report.pdf": "",
            "Lab_3_s_b_attempt_2026-03-04-10-00-00.txt": receipt("Étudiant Deux", "s_b"),
        }
    )
    assert work(download) == {"s_a": ["my hw.py", "notes.txt"], "s_b": ["receipt.txt"]}
    assert download.entries[0].submitted == datetime(2026, 3, 3, 21, 7, 55)
    assert download.entries[1].student.name == "Étudiant Deux"
    assert superseded(download) == [f"{first}_hw.py"]


@pytest.mark.parametrize("joint", ["/", " - "])
def test_brightspace(read, joint):
    download = read(
        [
            f"31-88214 - Student A - Mar 4, 2026 1250 PM{joint}old.py",
            f"31-88214 - Student A - Mar 4, 2026 105 PM{joint}new - Copy.py",
            f"32-88214 - ss2 - Student Same-Name - 4 mars 2026 2107{joint}hw.py",
            f"33-88214 - Student C - 2026 Smarch 4 2107{joint}one.py",
            f"33-88214 - Student C - 2026 Smarch 5 2107{joint}two.py",
            f"34-88214 - Student D - 2026年3月4日 下午 907{joint}hw.py",
            "index.html",
        ]
    )
    assert work(download) == {
        "31": ["new - Copy.py"],
        "32": ["hw.py"],
        "33": ["attempt 1/one.py", "attempt 2/two.py"],
        "34": ["hw.py"],
    }
    times = [entry.submitted for entry in download.entries]
    assert times == [datetime(2026, 3, 4, 13, 5), datetime(2026, 3, 4, 21, 7), None, times[1]]
    assert download.entries[1].student.keys["username"] == "ss2"


def test_gradescope(read):
    a, b = ("Student A", "0071", "a@x.edu"), ("!binary w4l0dWRpYW50", "", "b@x.edu")
    metadata = (
        submission("submission_1", "&1 2026-03-04 09:15:02.123456000 -08:00", a, b)
        + submission("submission_2", "2026-03-04 10:00:00.000000000 Z", a)
        + submission("submission_3", "*1", ("Student C", "0072", "c@x.edu"))
        + submission("submission_4", "*1", ("Student D", "0072", "d@x.edu"))
        + submission("submission_9", "*1", ("Student E", "0079", "e@x.edu"))
    )
    files = {f"submission_{number}/{number}.py": "" for number in range(1, 6)}
    download = read(files | {"submission_metadata.yml": metadata})
    assert {entry.student.name: work(download)[entry.student.id] for entry in download.entries} == {
        "Student A": ["1.py"],
        "Étudiant": ["1.py"],
        "Student C": ["3.py"],
        "Student D": ["4.py"],
        "": ["5.py"],
    }
    first = download.entries[0]
    assert (first.student.id, first.group) == ("0071", "submission_1")
    assert first.submitted == datetime(2026, 3, 4, 17, 15, 2, 123456, timezone.utc)
    assert superseded(download) == ["submission_2"]
    assert "submission_9" in [each.path for each in download.left_out]


def test_gradescope_with_a_csv(read):
    table = "Name,Student ID,Email,Submission ID\nStudent A,0071,a@x.edu,1\nStudent B,2,b@x.edu,\n"
    assert work(read({"submission_1/a.py": "", "submission_metadata.csv": table})) == {
        "0071": ["a.py"]
    }


@pytest.mark.parametrize("metadata", ["", "- a\n", "a: [", "a: b", "a:\n  :submitters: 3\n"])
def test_a_damaged_gradescope_manifest(read, metadata):
    with pytest.raises(InputError, match="Export the submissions again"):
        read({"submission_1/a.py": "", "submission_metadata.yml": metadata})


def test_repositories(read):
    logins = ["student-a", "student-b"]
    download = read([f"lab-3-submissions/lab-3-{login}/hw.py" for login in logins])
    assert (download.layout, list(work(download))) == ("repositories", logins)


def test_repositories_with_a_roster(read):
    download = read(
        ["lab-student-a/.git/HEAD", "lab-student-b/.git/HEAD"],
        "identifier,github_username,github_id,name\n0071,Student-A,5,A\n0072,student-b,6,B\n0073,,,\n",
    )
    assert [entry.student.keys["id"] for entry in download.entries] == ["0071", "0072"]
    assert [student.id for student in download.absent] == ["0073"]


def test_a_roster_credits_groups(read):
    roster = "id;name;group\na;A;Team 1\nb;B;Team 1\nc;C;Team 2\nd;D;Team 2\ne;E;\nf;F;3\ng;G;3\n"
    download = read(["a.py", "team-2/hw.py", "f.py", "g.py"], roster)
    assert work(download) == {
        "a": ["a.py"],
        "b": ["a.py"],
        "c": ["hw.py"],
        "d": ["hw.py"],
        "f": ["f.py"],
        "g": ["g.py"],
    }
    assert [student.id for student in download.absent] == ["e"]


def test_a_groups_latest_attempt_counts_for_all(read):
    names = [f"Lab_{who}_attempt_2026-03-0{day}-10-00-00_{who}.py" for who, day in ("a1", "b2")]
    download = read(names, "username,team\na,1\nb,1\n")
    assert work(download) == {"a": ["b.py"], "b": ["b.py"]}
    assert superseded(download) == names[:1]


def test_a_group_is_known_by_its_name_however_typed(read):
    download = read(["a.py", "c.py"], "id,group\na,Équipe 1.1\nb,E\u0301QUIPE  1.1\nc,Équipe 11\n")
    assert work(download) == {"a": ["a.py"], "b": ["a.py"], "c": ["c.py"]}


def test_ids_that_are_equal_by_chance(read):
    roster = "id,name,username\n31,Student B,sb\n55,Student A,sa\n"
    (entry,) = read(["31-8 - Student A - Mar 4, 2026 907 PM/hw.py"], roster).entries
    assert entry.student.keys["username"] == "sa"


def test_another_classs_roster(read):
    with pytest.raises(InputError, match="matches nobody"):
        read(["a.py"], "id\nb\n")


@pytest.mark.parametrize(("rooms", "handed_in"), [(1, 1), (4, 18)])
def test_a_tutorial_is_not_a_group(read, rooms, handed_in):
    roster = "id,group\n" + "".join(f"s{n},Room {n % rooms}\n" for n in range(20))
    with pytest.raises(InputError, match="rename it 'section'"):
        read([f"s{n}.py" for n in range(handed_in)], roster)


def test_moodles_worksheet_is_a_roster_with_times(read):
    download = read(["Étudiant Deux_70412_assignsubmission_file/hw.py"], MOODLE)
    assert download.entries[0].submitted == datetime(2026, 3, 5, 8, 30)
    assert [student.id for student in download.absent] == ["70411", "70413", "70414", "70415"]


def test_the_folder_that_holds_the_zip(tmp_path):
    source = zipped(tmp_path / "submissions.zip", ["a_48211_9001_hw.py", "b_48212_9002_hw.py"])
    assert read_download(tmp_path) == read_download(source)


def test_a_zip_in_a_zip_is_not_one_student(tmp_path):
    with pytest.raises(InputError, match="Give that zip itself"):
        read_download(zipped(tmp_path / "mail.zip", ["submissions.zip"]))


def legacy_zip(path, names, encoding):
    """As Windows makes it: names in the machine's code page, with nothing to say so."""
    stored = [name.encode(encoding) for name in names]
    stand_ins = [f"{number}".rjust(len(name), "#") for number, name in enumerate(stored)]
    data = zipped(path, dict.fromkeys(stand_ins, "")).read_bytes()
    for stand_in, name in zip(stand_ins, stored, strict=True):
        data = data.replace(stand_in.encode(), name)
    return write(path, data)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp949", "김민수"),
        ("gbk", "王伟"),
        ("cp950", "陳怡君"),
        ("cp932", "山田太郎"),
        ("cp866", "Иван"),
    ],
)
def test_names_in_a_zip_are_never_garbled(tmp_path, encoding, name):
    with pytest.raises(InputError, match="UTF-8"):
        read_download(legacy_zip(tmp_path / "a.zip", [f"{name}.py", "b.py"], encoding))
    assert name in work(read_download(legacy_zip(tmp_path / "a.zip", [f"{name}.py"], "utf-8")))
    # A student's own file is graded whatever it is called.
    files = [f"a/{name}.py", f"a/{name[::-1]}.py", "b.py"]
    found = work(read_download(legacy_zip(tmp_path / "a.zip", files, encoding)))["a"]
    assert len(found) == 2
    assert all(one.replace("\ufffd", "").isascii() for one in found)


def test_western_names_in_a_zip(tmp_path):
    source = legacy_zip(tmp_path / "a.zip", ["Müller.py", "Søren.py"], "cp850")
    assert list(work(read_download(source))) == ["Müller", "Søren"]


def test_odd_zip_names(tmp_path):
    names = ["b\\hw.py", "../c.py", "A.py", "a.py", "con.py", "XX.py", "twice.py", "twice.py"]
    with pytest.warns(UserWarning, match="Duplicate"):
        source = zipped(tmp_path / "class.zip", names)
    write(source, source.read_bytes().replace(b"XX.py", "é.py".encode()))
    download = read_download(source)
    assert len({name.casefold() for name in work(download)}) == 6
    assert {"b", "con_", "é", "twice"} < set(work(download))
    assert [each.path for each in download.left_out] == ["../c.py", "twice.py"]
    members = {member for entry in download.entries for member in entry.handin.members}
    assert members < set(zipfile.ZipFile(source).namelist())


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="needs a disk that takes any bytes")
def test_links_stay_links_and_broken_names_are_listed(tmp_path):
    source = unzipped(tmp_path / "class", {"a.py": "", os.fsdecode(b"\xe9.py"): ""})
    (source / "b.py").symlink_to(source / "a.py")
    download = read_download(source)
    assert [entry.handin.path for entry in download.entries] == [f"{source}/{s}.py" for s in "ab"]
    assert b"not valid text" in to_json(download)


@pytest.mark.parametrize(
    "name", ["missing", "empty", "paperwork", "cut.zip", "paperwork/README.md"]
)
def test_no_class(tmp_path, name):
    (tmp_path / "empty").mkdir()
    write(tmp_path / "paperwork/README.md", "text")
    write(tmp_path / "cut.zip", zipped(tmp_path / "whole.zip", ["a.py"]).read_bytes()[:-10])
    with pytest.raises(InputError, match=name):
        read_download(tmp_path / name)


PIECES = [
    *("a", "A", "é", "_", "_48211", "_LATE", "_7", ".py", ".txt", "/", " - ", ".", "31-88", ":"),
    *("_assignsubmission_file", "_attempt_2026-03-04-21-07-55", "Mar 4, 2026 907 PM", "anon_abcde"),
]
names = st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join)


@given(st.lists(names.map(lambda name: os.path.normpath(f"x{name}")), max_size=6, unique=True))
def test_no_file_vanishes(names):
    with tempfile.TemporaryDirectory() as folder:
        source = zipped(Path(folder, "class.zip"), [*names, "z_48219_9001_hw.py"])
        assert_accounted_for(read_download(source), source, names)


@given(st.dictionaries(st.text(), st.text("aAé\u0301ß./\\ :\0") | st.text()))
def test_ids_are_distinct_file_names(wanted):
    ids = unique_ids(wanted)
    assert len({name.casefold() for name in ids.values()}) == len(wanted)
    assert not any(set(name) & set("/\\:\0") or name[0] == "." for name in ids.values())
    assert ids == unique_ids(dict(reversed(wanted.items())))


NBGRADER_TERM = {
    "sa/ps1/Problem 1.ipynb": "",
    "sa/ps1/timestamp.txt": "2026-03-04 21:07:55.948203 UTC",
    "sa/ps2/Problem 1.ipynb": "",
    "sa/ps2/timestamp.txt": "2026-03-11 08:00:00.000001 UTC",
    "sb/ps1/Problem 1.ipynb": "",
    "sb/ps1/timestamp.txt": "2026-03-04 13:07:55.948203 America/Los_Angeles\n",
    "sc/ps2/Problem 1.ipynb": "",
    "sc/ps2/timestamp.txt": "2026-03-11 09:00:00.000001 UTC",
}


@pytest.mark.parametrize("name", ["ps1", "ps1_problem_1"])
def test_nbgraders_folder_gives_one_assignments_work_and_its_times(read, name):
    download = read(NBGRADER_TERM, assignment=name)
    assert download.layout == "nbgrader"
    assert work(download) == {one: ["Problem 1.ipynb", "timestamp.txt"] for one in ("sa", "sb")}
    time = datetime(2026, 3, 4, 21, 7, 55, 948203, timezone.utc)
    assert [entry.submitted for entry in download.entries] == [time, time]
    assert all(one.routine for one in download.left_out)


def test_all_of_nbgraders_weeks_are_handed_on_when_no_name_tells(read):
    download = read(NBGRADER_TERM, assignment="renamed")
    assert len(work(download)["sa"]) == 4
    assert download.entries[0].submitted is None


def test_one_student_cannot_date_their_own_work(read):
    download = read({"sa/w/a.py": "", "sa/w/timestamp.txt": "2020-01-13 10:00", "sb/a.py": ""})
    assert (download.layout, download.entries[0].submitted) == ("plain", None)
