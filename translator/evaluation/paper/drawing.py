"""Three kinds of figure, in a column's width, and in colours that stay apart for the colour-blind."""

import io
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

FORMATS = ("svg", "pdf")
_COLOURS = ("#0072b2", "#bbbbbb", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#555555")
_WIDTH_INCHES, _ROW_INCHES = 3.3, 0.2
# Publishers refuse Type 3 fonts. A system's name may have a dollar sign.
_STYLE: dict[Any, object] = {
    "font.size": 8,
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "svg.hashsalt": "",
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_STYLING = threading.Lock()  # Matplotlib's style is global.


@dataclass(frozen=True)
class Drawing:
    name: str
    caption: str
    rows: int
    draw: Callable[[Axes], None]

    def files(self) -> dict[str, bytes]:
        """By format."""
        with _STYLING, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # A name in a script that the font lacks.
            self.draw((figure := Figure((_WIDTH_INCHES, 0.3 + _ROW_INCHES * self.rows))).add_axes((0, 0, 1, 1)))
            written = {form: io.BytesIO() for form in FORMATS}
            for form, file in written.items():
                undated = {"Date" if form == "svg" else "CreationDate": None}
                figure.savefig(file, format=form, bbox_inches="tight", metadata=undated)
        return {form: file.getvalue() for form, file in written.items()}


@dataclass(frozen=True)
class Interval:
    label: str
    value: float
    low: float
    high: float
    group: object = None  # A line is drawn where it changes.


def intervals(name: str, caption: str, axis: str, rows: Sequence[Interval], mark: float | None = None) -> Drawing:
    def draw(axes: Axes) -> None:
        for place, row in enumerate(rows):
            axes.plot([row.low, row.high], [place, place], color=_COLOURS[0], linewidth=1.2)
            axes.plot(row.value, place, "o", color=_COLOURS[0], markersize=4)
            if place and row.group != rows[place - 1].group:
                axes.axhline(place - 0.5, color=_COLOURS[1], linewidth=0.6, linestyle="--")
        if mark is not None:
            axes.axvline(mark, color=_COLOURS[-1], linewidth=0.6)
        _label(axes, [row.label for row in rows], axis)

    return Drawing(name, caption, len(rows), draw)


def stacks(name: str, caption: str, axis: str, rows: Mapping[str, Mapping[str, float]]) -> Drawing:
    def draw(axes: Axes) -> None:
        ends = np.zeros(len(rows))
        for index, part in enumerate(dict.fromkeys(part for row in rows.values() for part in row)):
            widths, look = [row.get(part, 0) for row in rows.values()], divmod(index, len(_COLOURS))
            axes.barh(range(len(rows)), widths, 0.7, ends, label=part, color=_COLOURS[look[1]], hatch="//" * look[0])
            ends = ends + widths
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False, columnspacing=1, handlelength=1)
        _label(axes, list(rows), axis)

    return Drawing(name, caption, len(rows), draw)


def heat_map(name: str, caption: str, cells: Mapping[tuple[str, str], tuple[float, str]]) -> Drawing:
    """By source and target: a value, of which zero is white, and its label."""
    sources, targets = (sorted({pair[side] for pair in cells}) for side in (0, 1))
    return Drawing(name, caption, 2 * len(sources), partial(_draw_heat, cells, sources, targets))


def _draw_heat(
    cells: Mapping[tuple[str, str], tuple[float, str]], sources: list[str], targets: list[str], axes: Axes
) -> None:
    values = np.full((len(sources), len(targets)), np.nan)
    for (source, target), (value, label) in cells.items():
        values[row := sources.index(source), column := targets.index(target)] = value
        axes.text(column + 0.5, row + 0.5, label, ha="center", va="center")
    reach = 2 * max(1, np.nanmax(np.abs(values)))  # Pale enough for black labels.
    axes.pcolormesh(values, cmap="RdBu", vmin=-reach, vmax=reach)
    axes.set_xticks(np.arange(len(targets)) + 0.5, targets)
    axes.set_yticks(np.arange(len(sources)) + 0.5, sources)
    axes.set(xlabel="Target", ylabel="Source", ylim=(len(sources), 0))


def _label(axes: Axes, labels: Sequence[str], axis: str) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel=axis, ylim=(len(labels) - 0.5, -0.5))
    axes.tick_params(axis="y", length=0)
