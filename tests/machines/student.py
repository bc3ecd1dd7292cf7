"""A student's way through a kit, on any system: `python student.py KIT`.

KIT is what `grader release cost_function` wrote. This makes a virtual environment in it, installs
the kit there, checks right and wrong work, runs into each limit, and submits.
"""

import os
import subprocess
import sys
import time
import venv
import zipfile
from pathlib import Path

SOLUTION = (Path(__file__).parents[2] / "solutions" / "cost_function.py").read_text("utf-8")
# Each ends by itself if nothing stops it.
LIMITS = {
    "a loop": ("while time.time() < END: pass", "timeout"),
    "a long sleep": ("time.sleep(max(0, END - time.time()))", "timeout"),
    "short sleeps": ("while time.time() < END: time.sleep(0.1)", "timeout"),
    "1.6 GB": ("np.ones(200_000_000)", "memory"),
}
OVER_A_LIMIT = """
import time
END = time.time() + 60
def predict(X, theta):
    {}
    return X @ theta
"""


def grader(*arguments, expect):
    done = subprocess.run([SCRIPTS / "grader", *arguments], capture_output=True)
    printed = (done.stdout + done.stderr).decode(errors="replace")
    assert done.returncode == expect, printed
    return printed


os.chdir(sys.argv[1])
SCRIPTS = Path(".venv", "Scripts" if os.name == "nt" else "bin").absolute()
if not SCRIPTS.exists():
    venv.create(".venv", with_pip=True)
subprocess.run([SCRIPTS / "python", "-m", "pip", "install", "--quiet", "."], check=True)
work = Path("cost_function.py")
assert "Next: write `predict`" in grader("check", expect=1)
print("Installed the kit, and checked the starter.", flush=True)

for name, (line, status) in LIMITS.items():
    work.write_text(SOLUTION + OVER_A_LIMIT.format(line), "utf-8")
    began = time.monotonic()
    printed = grader("check", "-e", "predict", expect=1)
    verdict = next(row for row in printed.splitlines() if row.lstrip().startswith("predict"))
    assert status[:4] in verdict, printed
    print(f"Stopped {name}, in a check of {time.monotonic() - began:.0f} s:", verdict, flush=True)

work.write_text(SOLUTION, "utf-8")
assert "Every public check passes" in grader("check", expect=0)
assert "Receipt" in grader("submit", expect=0)
assert "cost_function.py" in zipfile.ZipFile("cost_function-submission.zip").namelist()
print("Checked right work, and packed it.")
