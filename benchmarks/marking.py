"""Marking one answer and moving to the next, in a class of 20 and in one of 2,000.

    python benchmarks/marking.py

Needs Playwright, and chromium on PATH. Half of each class is marked already.
"""

import shutil
import statistics
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psutil
from generated_class import write_class
from measuring import grader, seconds
from playwright.sync_api import sync_playwright

from grader.results.decisions import HandMark, work_id
from grader.results.marks import Marker
from grader.results.store import Results

SIZES, STEPS = (20, 2000), 9
QUESTION = """
from grader import Question
why = Question("why", points=3, rubric={"Names the cause": 2, "Gives an example": 1})
"""
# The page's own clock, from the first key until the next answer is shown.
STEP = """async () => {
    const start = performance.now();
    for (const key of ["1", "Enter"]) {
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    }
    await work.last;
    return performance.now() - start;
}"""


def half_marked(folder: Path, course: Path, size: int) -> Path:
    for path in write_class(folder / f"class{size}", "cost_function", size):
        path.write_text(f"{path.read_text()}why = r'So that $\\nabla J$ has no 2. {path.stem}'\n")
    source, out = folder / f"class{size}", folder / f"results{size}"
    batch = ["--course", course, "batch", "cost_function", source, "--out", out, "--marks-only"]
    seconds(*grader(), *batch)
    marker = Marker(Results(out))
    with marker.decisions.locked():
        for id, card in list(marker.results.graded.items())[::2]:
            marker.decisions.add("benchmark", [HandMark(id, "why", 2, work=work_id(card))])
    return out


def main() -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        seconds(*grader(), "init", course := folder / "course", "--copy", "cost_function")
        with (course / "assignments" / "cost_function" / "public.py").open("a") as public:
            public.write(QUESTION)
        chromium = stack.enter_context(sync_playwright()).chromium
        browser = chromium.launch(executable_path=shutil.which("chromium"))
        tabs, servers = {}, []
        for size in SIZES:
            command = [*grader(), "review", half_marked(folder, course, size)]
            server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
            servers.append(psutil.Process(server.pid))
            stack.callback(server.terminate)
            address = next(line.strip() for line in server.stdout if "http://" in line)
            tabs[size] = browser.new_page()
            tabs[size].goto(f"{address}question?name=why")
        before = [sum(one.cpu_times()[:2]) for one in servers]
        # The two take turns, so that a busy machine slows both alike.
        steps = [[tab.evaluate(STEP) for tab in tabs.values()] for _ in range(STEPS)]
        cpu = [sum(one.cpu_times()[:2]) - old for one, old in zip(servers, before, strict=True)]
        for size, tab in tabs.items():
            assert tab.inner_text("#progress").startswith(f"{size // 2 + STEPS} of {size} marked")
    small, large = map(statistics.median, zip(*steps, strict=True))
    print(f"Median of {STEPS} steps: {small:.0f} ms for 20 students, {large:.0f} ms for 2,000.")
    print(f"Ratio: {large / small:.2f}. In the server's CPU time alone: {cpu[1] / cpu[0]:.2f}.")


if __name__ == "__main__":
    main()
