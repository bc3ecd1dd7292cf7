"""Write the answers in tests/samples/blind to FOLDER, one file each, for faulty_lines.py.

blind_lines.tsv has model-labelled faulty lines for the wrong ones in the sets `third` and
`further`. It leaves out answers of one statement, where there is only one line to name.
"""

import re
from pathlib import Path

import click

BLIND = Path(__file__).resolve().parent.parent / "tests" / "samples" / "blind"


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(path_type=Path))
def main(folder):
    for path in BLIND.glob("*/*.txt"):
        (folder / path.stem).mkdir(parents=True, exist_ok=True)
        answers = re.split(r"^# %% .*\n", path.read_text("utf-8"), flags=re.MULTILINE)[1:]
        for number, text in enumerate(answers):
            (folder / path.stem / f"{path.parent.name}{number:02}.py").write_text(text, "utf-8")


if __name__ == "__main__":
    main()
