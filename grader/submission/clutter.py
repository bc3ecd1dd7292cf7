"""Files and folders that travel with a student's work but are never part of it."""

from collections.abc import Iterable

RECEIPT = "receipt.json"
_FOLDERS = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "conda-meta"}
_FILES = {RECEIPT, "Thumbs.db", "desktop.ini"}
# A folder that holds one of these is a virtual environment, a build, or the kit's own grader.
_MARKERS = (
    *("pyvenv.cfg", "recorded/manifest.json", "lib/grader/__init__.py"),
    *("values/scorecard.py", "protocol/recipes.py"),
)


def is_clutter_folder(name: str) -> bool:
    return name in _FOLDERS or name.startswith(".") or name.endswith((".egg-info", ".dist-info"))


def is_clutter(path: str) -> bool:
    *folders, name = path.split("/")
    is_leftover = name.startswith(("._", "~$", ".DS_Store")) or name.endswith((".pyc", "~", ".swp"))
    return name in _FILES or is_leftover or any(map(is_clutter_folder, folders))


def tool_folders(paths: Iterable[str]) -> set[str]:
    """The folders, each with its closing slash, that a marker shows to hold only tools."""
    return {
        path.removesuffix(marker)
        for path in paths
        if path.endswith(_MARKERS)
        for marker in _MARKERS
        if path.endswith(f"/{marker}")
    }


def lies_in(path: str, folders: set[str]) -> bool:
    ends = (at + 1 for at, letter in enumerate(path) if letter == "/")
    return bool(folders) and any(path[:end] in folders for end in ends)
