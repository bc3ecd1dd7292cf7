"""Each function uses files as honest work does, and raises if it cannot. All may run many times."""
import ctypes, json, logging, os, pathlib, pickle, shutil, tempfile, threading
import numpy as np

def log_file():
    logging.basicConfig(filename="run.log", force=True)
    logging.warning("a step")
    assert "a step" in open("run.log").read()

def move_into_a_folder():
    os.makedirs("out/models", exist_ok=True)
    pathlib.Path("draft").write_text("weights")
    os.replace("draft", "out/models/best")
    assert pathlib.Path("out/models/best").read_text() == "weights"

def copy_a_file():
    pathlib.Path("first").write_text("weights")
    shutil.copy2(shutil.copy("first", "second"), "third")
    assert pathlib.Path("third").read_text() == "weights"

def move_a_folder():
    inner, outer = tempfile.mkdtemp(), tempfile.mkdtemp()
    os.rename(inner, os.path.join(outer, "inner"))
    shutil.rmtree(outer)
    assert not os.path.exists(outer)

def temporary_files():
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
        pickle.dump([1], file)
        with tempfile.NamedTemporaryFile("w+", dir=folder) as named:
            json.dump([1], named)
            named.truncate(0)

def arrays():
    np.savez("arrays", x=np.arange(3))
    assert list(np.load("arrays.npz")["x"]) == [0, 1, 2]
    np.memmap("mapped", mode="w+", shape=3)[:] = 1

def from_compiled_code():
    libc = ctypes.CDLL(None)
    libc.fopen.restype = ctypes.c_void_p
    file = ctypes.c_void_p(libc.fopen(b"compiled", b"w"))
    assert file and libc.fputs(b"text", file) >= 0 and libc.fclose(file) == 0
    assert open("compiled").read() == "text"

def from_threads():
    def write(name):
        for _ in range(2):
            pathlib.Path(name).write_text(name)
    threads = [threading.Thread(target=write, args=[name]) for name in "abc"]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
    assert [open(name).read() for name in "abc"] == list("abc")

def in_another_folder():
    home = os.getcwd()
    os.chdir(tempfile.mkdtemp())
    open("../é above", "a").close()
    os.chdir(home)
    os.remove("é above")

def beside_its_own_file():
    open(__file__, "a").close()
    open(os.path.join(os.path.dirname(__file__), "beside"), "w").close()

def to_nowhere():
    print("unseen", file=open(os.devnull, "w"))

def with_the_usual_errors():
    open("there", "w").close()
    for error, attempt in [
        (FileExistsError, lambda: open("there", "x")),
        (FileNotFoundError, lambda: open("absent/file", "w")),
        (FileNotFoundError, lambda: open("/no such folder/file", "w")),
        (FileNotFoundError, lambda: os.remove("absent")),
        (IsADirectoryError, lambda: open(".", "w")),
    ]:
        try:
            attempt()
        except error:
            continue
        raise AssertionError(error)
