"""What a learner has drawn with Matplotlib, as plain data for a test."""

import sys
from collections import deque
from typing import Any

import numpy as np

_MOST_FIGURES = 20
_loaded: deque[Any] = deque(maxlen=_MOST_FIGURES)
_drawn: deque[Any] = deque(maxlen=_MOST_FIGURES)
_recording = [_loaded]


def watch() -> None:
    """As in a notebook, showing a figure finishes it. Every figure stays readable."""
    if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.show is not _show:
        pyplot.rcParams["figure.hooks"] = [f"{__name__}:_keep"]
        vars(pyplot)["show"] = _show


def _keep(figure: Any) -> None:
    _recording[0].append(figure)


def _show(*_arguments: Any, **_options: Any) -> None:
    sys.modules["matplotlib.pyplot"].close("all")


def begin() -> None:
    """A test starts with no open figure."""
    _drawn.clear()
    _recording[0] = _drawn
    if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.show is _show:
        _show()


def read(source: Any) -> list[dict[str, Any]]:
    """Each set of axes of `source`, else of the figures of this test, else of the file's own."""
    if source is None:
        pyplot = sys.modules.get("matplotlib.pyplot")
        still_open = map(pyplot.figure, pyplot.get_fignums()) if pyplot else ()
        sources = list(_drawn or _loaded or still_open)
    else:
        sources = list(np.array(source, object).flat)
    found: list[Any] = []
    for one in sources:
        is_axes = hasattr(one, "get_xlabel")
        found += [one] if is_axes else one.figure.axes
    return [_of_axes(axes) for axes in found if axes.get_label() != "<colorbar>"]


def _of_axes(axes: Any) -> dict[str, Any]:
    legend, heading = axes.get_legend(), getattr(axes.figure, "_suptitle", None)
    dots = [one for one in axes.collections if type(one).__name__ == "PathCollection"]
    groups = [one for one in axes.containers if type(one).__name__ == "BarContainer"]
    return {
        "title": axes.get_title() or (heading.get_text() if heading else ""),
        "xlabel": axes.get_xlabel(),
        "ylabel": axes.get_ylabel(),
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "xticks": [text.get_text() for text in axes.get_xticklabels()],
        "yticks": [text.get_text() for text in axes.get_yticklabels()],
        "legend": [text.get_text() for text in legend.get_texts()] if legend else [],
        "lines": [_data(line, line.get_xydata()) for line in axes.lines],
        "points": [_data(one, one.get_offsets()) for one in dots],
        "bars": [_data(group, [_bar(bar, group.orientation) for bar in group]) for group in groups],
        "images": [np.asarray(image.get_array()) for image in axes.images],
    }


def _bar(bar: Any, orientation: str) -> tuple[float, float]:
    """Its middle and its length, whichever way it stands."""
    if orientation == "horizontal":
        return bar.get_y() + bar.get_height() / 2, bar.get_width()
    return bar.get_x() + bar.get_width() / 2, bar.get_height()


def _data(artist: Any, pairs: Any) -> tuple[Any, Any, str]:
    x, y = np.array(pairs, float).reshape(-1, 2).T
    label = str(artist.get_label())
    return x, y, "" if label.startswith("_") else label
