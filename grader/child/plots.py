"""What a student has drawn with Matplotlib, as plain data for a test."""

import sys
from collections import deque
from collections.abc import Iterable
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


def read(sources: Iterable[Any], has_called: bool) -> list[dict[str, Any]]:
    """Each set of axes of `sources`, else of what the test's calls drew, else of the file's own."""
    if not sources:
        pyplot = sys.modules.get("matplotlib.pyplot")
        sources = _drawn if has_called else _loaded
        if pyplot and pyplot.show is not _show:  # In a notebook, nothing is recorded.
            sources = map(pyplot.figure, pyplot.get_fignums())
    found = dict.fromkeys(_axes_of(list(sources)))
    return [_of_axes(axes) for axes in found if axes.get_label() != "<colorbar>"]


def _axes_of(source: Any) -> list[Any]:
    """Whatever a plotting function returns: axes, something on them, a figure or a grid."""
    if isinstance(source, list | tuple | np.ndarray):
        return [axes for one in source for axes in _axes_of(one)]
    if hasattr(getattr(source, "axes", None), "get_xlabel"):
        return [source.axes]
    return list(source.figure.axes) if hasattr(source, "figure") else []


def _of_axes(axes: Any) -> dict[str, Any]:
    figure = axes.get_figure()
    legend = axes.get_legend() or next(iter(figure.legends), None)
    titles = (*map(axes.get_title, ("center", "left", "right")), figure.get_suptitle())
    dots = [_data(one, one.get_offsets()) for one in _named(axes.collections, "PathCollection")]
    lines = [_data(line, line.get_xydata()) for line in axes.lines]
    groups = _named(axes.containers, "BarContainer")
    bars = [_data(group, _bars(group)) for group in groups]
    images = (*axes.images, *_named(axes.collections, "QuadMesh"))
    # seaborn draws empty lines and bars, for its legends.
    drawn = {"lines": lines, "points": dots, "bars": bars}
    return {
        "title": next(filter(None, titles), ""),
        "xlabel": axes.get_xlabel() or figure.get_supxlabel(),
        "ylabel": axes.get_ylabel() or figure.get_supylabel(),
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "xticks": [text.get_text() for text in axes.get_xticklabels()],
        "yticks": [text.get_text() for text in axes.get_yticklabels()],
        "legend": [text.get_text() for text in legend.get_texts()] if legend else [],
        "images": [np.asarray(image.get_array()) for image in images],
        **{name: [one for one in found if len(one[0])] for name, found in drawn.items()},
    }


def _named(artists: Any, name: str) -> list[Any]:
    return [one for one in artists if type(one).__name__ == name]


def _bars(group: Any) -> list[tuple[float, float]]:
    """Each one's middle and its length, whichever way it stands."""
    bars = [bar for bar in group if bar.get_width() or bar.get_height()]
    if group.orientation == "horizontal":
        return [(bar.get_y() + bar.get_height() / 2, bar.get_width()) for bar in bars]
    return [(bar.get_x() + bar.get_width() / 2, bar.get_height()) for bar in bars]


def _data(artist: Any, pairs: Any) -> tuple[Any, Any, str]:
    x, y = np.array(pairs, float).reshape(-1, 2).T
    label = str(artist.get_label())
    return x, y, "" if label.startswith("_") else label
