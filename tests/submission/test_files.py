import hashlib
import os
import pickle
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loader.works import COST, IMPORT, RIGHT, STARTER, as_bytes, found, notebook, zipped

from grader.submission import Refused, fetch, limits, pack
from grader.submission.handin import Handin

unix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and fork")


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def read(path, members=None):
    return fetch(Handin(str(path), members))


def refusal(path, members=None):
    with pytest.raises(Refused) as caught:
        found(read(path, members).files)
    return pickle.loads(pickle.dumps(caught.value))


def nested(depth):
    return RIGHT if not depth else zipped({"a.py" if depth == 1 else "a.zip": nested(depth - 1)})


@pytest.mark.parametrize(
    ("name", "content", "status", "words"),
    [
        ("a.py", "", "empty", "no code"),
        ("a.ipynb", notebook(), "empty", "no code"),
        ("a.zip", zipped({"__MACOSX/._a.py": "x"}), "empty", "No file"),
        ("a.py", b"%PDF-1.7 def cost(", "unreadable", "a PDF"),
        ("a.docx", zipped({"word/document.xml": RIGHT}), "unreadable", "Word"),
        ("a.ipynb", "<!DOCTYPE html><p>def cost(", "unreadable", "web page"),
        ("a.tar.gz", b"\x1f\x8b\x08", "unreadable", "archive"),
        ("a.py", bytes(range(256)) * 9, "unreadable", "not text"),
        ("a.ipynb", notebook(RIGHT)[:-40], "unreadable", "truncated"),
        ("a.ipynb", notebook(RIGHT).replace("[", "[\n<<<<<<< HEAD\n"), "unreadable", "merge"),
        ("a.ipynb", '{"cells": [], "a": ' + "[" * 99_999, "unreadable", "truncated"),
        ("a.zip", zipped({"a.py": RIGHT})[:-30], "unreadable", "cut-off"),
        ("a.zip", zipped({"a.py": RIGHT}, zipfile.ZIP_BZIP2), "unreadable", "unusual method"),
        ("a.zip", nested(4), "too_large", "3 other zips"),
        ("a.py", RIGHT + "#" * limits.CODE_CHARACTERS, "too_large", "2 MiB"),
        ("a.py", "def sigmoid(z): return z", "wrong_assignment", "It defines sigmoid"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_refusal_names_its_cause(name, content, status, words, tmp_path):
    refused = refusal(write(tmp_path, {name: content}) / name)
    assert refused.status == status
    assert words in refused.message


def test_zips_may_be_nested_up_to_the_limit(tmp_path):
    assert list(read(write(tmp_path, {"a.zip": nested(3)})).files) == ["a.py"]


@pytest.mark.parametrize("limit", ["ENTRIES", "CODE_FILES", "ZIP_DIRECTORY_BYTES", "TOTAL_BYTES"])
def test_too_many_files_or_bytes_are_refused(limit, tmp_path, monkeypatch):
    write(tmp_path, {"a.zip": zipped({f"{n}.py": RIGHT for n in range(9)})})
    monkeypatch.setattr(limits, limit, 8)
    assert refusal(tmp_path / "a.zip").status == "too_large"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_large_files_are_refused_under_a_memory_cap(tmp_path):
    for name, size in (("over.py", limits.FILE_BYTES + 1), ("under.py", limits.FILE_BYTES)):
        with open(tmp_path / name, "wb") as file:
            file.truncate(size)
    script = """
import resource, sys
from grader.submission import Refused, fetch
from grader.submission.handin import Handin
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**25, used + 2**25))
for name in "over.py", "under.py":
    try:
        fetch(Handin(name))
    except Refused as refusal:
        print(refusal.status)
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output.split() == ["too_large", "too_large"]


def test_tools_and_large_data_beside_the_work_are_skipped(tmp_path):
    clutter = [".git/a.py", "env/pyvenv.cfg", "env/bin/a.py", "a/__pycache__/a.pyc", "video.mp4"]
    write(tmp_path, {"fit.py": RIGHT, **dict.fromkeys(clutter, "x"), "data.zip": "x"})
    os.truncate(tmp_path / "video.mp4", 2**30)
    os.truncate(tmp_path / "data.zip", 2**30)
    bundle = read(tmp_path)
    assert bundle.digest == hashlib.sha256(RIGHT.encode()).hexdigest()


@unix
def test_no_link_is_followed_and_no_pipe_opened(tmp_path):
    write(tmp_path, {"a/fit.py": RIGHT, "b/notes.txt": "Hello"})
    (tmp_path / "b/fit.py").symlink_to(tmp_path / "a/fit.py")
    (tmp_path / "b/more").symlink_to(tmp_path / "a")
    (tmp_path / "c").symlink_to(tmp_path / "a")
    os.mkfifo(tmp_path / "b/pipe.py")
    assert list(read(tmp_path / "b").files) == ["notes.txt"]
    for path in ("b/fit.py", "c", "c/"):
        assert "is a link" in refusal(f"{tmp_path}/{path}").message
    for member in ("b/fit.py", "b/more/fit.py", "c/fit.py", "b/../a/fit.py"):
        assert "is a link" in refusal(tmp_path, {member: "fit.py"}).message
    assert "not an ordinary file" in refusal(tmp_path / "b/pipe.py").message


def test_names_in_a_zip_stay_inside_their_folder(tmp_path):
    names = ["../../a.py", "/etc/b.py", "C:\\c.py", "d/./../e.py"]
    write(tmp_path, {"a.zip": zipped(dict.fromkeys(names, RIGHT))})
    assert list(read(tmp_path / "a.zip").files) == ["C_/c.py", "a.py", "d/e.py", "etc/b.py"]


@unix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_class_zip_is_read_from_threads_and_forks_and_listed_once(tmp_path, monkeypatch):
    files = {f"s{n}_fit.py": f"{RIGHT}# {n}" * 50 for n in range(300)}
    path = write(tmp_path, {"class.zip": zipped(files)}) / "class.zip"
    opened = []
    real = zipfile.ZipFile
    monkeypatch.setattr(zipfile, "ZipFile", lambda file: opened.append(file) or real(file))

    def is_right(member):
        return read(path, {member: "fit.py"}).files == {"fit.py": files[member].encode()}

    assert is_right("s0_fit.py")
    if not (child := os.fork()):
        try:
            os._exit(not all(map(is_right, files)))
        finally:
            os._exit(2)
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(is_right, files))
    assert os.waitpid(child, 0)[1] == 0
    assert len(opened) == 1


@pytest.mark.parametrize(
    "files",
    [
        {"fit.py": RIGHT},
        {"답.txt": RIGHT},
        {"hw/fit.py": RIGHT, "hw/data/x.csv": "1", "hw/more.zip": zipped({"u.py": "a = 1"})},
    ],
)
def test_a_packed_bundle_keeps_its_digest_under_any_name(files, tmp_path):
    bundle = pickle.loads(pickle.dumps(read(write(tmp_path / "mine", files))))
    write(tmp_path, {"class/renamed-1": pack(bundle), "class.zip": zipped({"a_1": pack(bundle)})})
    assert read(tmp_path / "class/renamed-1") == bundle
    assert read(tmp_path / "class") == bundle
    assert read(tmp_path / "class.zip", {"a_1": "upload.zip"}) == bundle


@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_zip_is_read_or_refused(tmp_path_factory, changes):
    data = bytearray(zipped({"a/fit.py": RIGHT, "b.txt": "x"}))
    for position, byte in changes:
        data[position % len(data)] = byte
    path = write(tmp_path_factory.getbasetemp(), {"damaged.zip": bytes(data)}) / "damaged.zip"
    try:
        assert read(path).files
    except Refused as refused:
        assert refused.message


def test_rival_versions_are_flagged_and_copies_are_not():
    rivals = found({"fit_old.py": RIGHT.replace("r**2", "r"), "mine.py": RIGHT, "fit.py": STARTER})
    assert rivals.work.main.path == "mine.py"
    assert rivals.review == (
        "mine.py and fit_old.py hold different versions of `cost`. mine.py was graded.",
    )
    assert found({"fit.py": RIGHT + "# Exported", "fit.ipynb": notebook(RIGHT)}).review == ()


def test_an_unreadable_notebook_beside_the_starter_is_flagged():
    submission = found({"fit.py": STARTER, "fit.ipynb": notebook(RIGHT)[:-40]})
    assert "truncated" in submission.review[0]


def test_a_handout_that_quotes_an_answer_is_not_the_work():
    quoted = f"Like this:\n```python\n{COST}```\n"
    starter = notebook({"cell_type": "markdown", "source": quoted}, STARTER)
    work = found({"fit.ipynb": starter, "handout.md": quoted}).work
    assert ([cell.number for cell in work.main.cells], work.siblings) == ([2], ())


def test_only_data_that_the_code_names_is_attached():
    code = f"{IMPORT}a = np.loadtxt('./data/w.csv')\nb = open('../up.txt')\nopen('u.py')\n{COST}"
    files = {"hw/fit.py": code, "hw/data/w.csv": "1", "hw/x.csv": "2", "up.txt": "3", "hw/u.py": ""}
    assert found(files).attachments == {"data/w.csv": b"1"}
