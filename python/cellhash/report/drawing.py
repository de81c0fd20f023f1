"""Draws a chart with matplotlib, as SVG whose text stays text.

A unit of the drawing is a pixel on a phone. Every place is fixed here rather than measured from a
font, which is quicker and gives the same file on any machine.
"""

import io
import math
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy

from cellhash.report.document import Axis, Bars, Chart, Look, Plot
from cellhash.report.palette import PALETTE

WIDTH = 360
_FONT, _LINE, _MARGIN = 11, 15, 8
_CHARACTER = 6.4
"""A character's width in the widest likely font."""
_FOOT, _RIGHT, _PLOT_LEFT = 44, 20, 66
_SVG = "http://www.w3.org/2000/svg"
_LINK = "{http://www.w3.org/1999/xlink}href"

_SETTINGS: dict[Any, object] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": _FONT,
    "figure.facecolor": PALETTE["card"],
    "axes.facecolor": "none",
    "axes.edgecolor": PALETTE["muted"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": PALETTE["rule"],
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "xtick.major.pad": 7,
    "ytick.major.pad": 6,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0,
    "legend.labelspacing": 0.35,
    "legend.columnspacing": 1,
    "legend.handletextpad": 0.5,
    **dict.fromkeys(
        ("text.color", "xtick.color", "ytick.color", "axes.labelcolor"), PALETTE["ink"]
    ),
}


def _line_style(look: Look, joined: bool, size: float = 5) -> dict[str, Any]:
    colour = PALETTE[look.colour]
    return {
        "color": colour,
        "marker": look.marker,
        "markersize": size,
        "markerfacecolor": "none" if look.hollow else colour,
        "linestyle": look.line if joined else "",
        "linewidth": 1.4,
    }


def _bar_style(look: Look) -> dict[str, Any]:
    colour = PALETTE[look.colour]
    fill = "none" if look.hollow else colour
    return {"facecolor": fill, "edgecolor": colour, "linestyle": look.line, "linewidth": 0.9}


def _frame(
    chart: Chart, keys: Sequence[tuple[str, Artist]], width: int, left: float, height: float
) -> tuple[Figure, Axes]:
    """The title, subtitle and legend, above empty axes of the given height."""
    room = int((width - 2 * _MARGIN) / _CHARACTER)
    title = textwrap.wrap(chart.title, int(room * 0.8), max_lines=2, placeholder="…")
    subtitle = textwrap.wrap(chart.subtitle, room + 2, max_lines=3, placeholder="…")
    columns = max(1, min(len(keys), room // (max((len(k) for k, _ in keys), default=0) + 5)))
    head = _MARGIN + 17 * len(title) + _LINE * len(subtitle) + 4
    total = head + (_LINE + 1) * math.ceil(len(keys) / columns) + 8 + height + _FOOT
    figure = Figure(figsize=(width / 72, total / 72), dpi=72)
    x, y = _MARGIN / width, total - _MARGIN
    for line in title:
        y -= 17
        figure.text(x, (y + 4) / total, line, size=13, weight="bold")
    for line in subtitle:
        y -= _LINE
        figure.text(x, (y + 3) / total, line, color=PALETTE["muted"])
    if keys:
        labels, handles = zip(*keys, strict=True)
        corner = (x, 1 - head / total)
        figure.legend(handles, labels, loc="upper left", bbox_to_anchor=corner, ncols=columns)
    box = (left / width, _FOOT / total, (width - left - _RIGHT) / width, height / total)
    return figure, figure.add_axes(box)


def _tick(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= value < 1e6 else f"{value:.3g}"


def _log_ticks(low: float, high: float) -> list[float]:
    """The finest series of round numbers that has room."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for steps in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        ticks = [t for p in powers for step in steps if low <= (t := step * 10.0**p) <= high]
        if len(ticks) <= 6:
            break
    return ticks[:: math.ceil(len(ticks) / 6) or 1]


def _set_axis(axes: Axes, letter: str, axis: Axis, values: Sequence[float]) -> None:
    low, high = min(values), max(values)
    low, high = axis.limits or ((low / 1.35, high * 1.35) if axis.log else (0, high * 1.06))
    linear = MaxNLocator(6, steps=[1, 2, 5, 10])
    automatic = _log_ticks(low, high) if axis.log else linear.tick_values(low, high)
    ticks = [tick for tick in axis.ticks or automatic if low <= tick <= high]
    axes.set(**{f"{letter}scale": "log" if axis.log else "linear"})
    axes.set(**{f"{letter}lim": (low, high), f"{letter}label": axis.label})
    ruler = axes.xaxis if letter == "x" else axes.yaxis
    ruler.set_ticks(ticks, [_tick(tick) for tick in ticks])
    ruler.set_ticks([], minor=True)
    ruler.grid(True)


def _plot(chart: Plot, width: int) -> Figure:
    styles = [_line_style(series.look, series.joined) for series in chart.series]
    keys = [(s.label, Line2D([], [], **st)) for s, st in zip(chart.series, styles, strict=True)]
    figure, axes = _frame(chart, [key for key in keys if key[0]], width, _PLOT_LEFT, chart.height)
    for series, style in zip(chart.series, styles, strict=True):
        axes.plot(*zip(*series.points, strict=True), **style)
    xs, ys = zip(*(point for series in chart.series for point in series.points), strict=True)
    _set_axis(axes, "x", chart.x, xs)
    _set_axis(axes, "y", chart.y, ys)
    axes.xaxis.set_label_coords(0.5, -25 / chart.height)
    axes.yaxis.set_label_coords(-47 / (width - _PLOT_LEFT - _RIGHT), 0.5)
    return figure


def _draw_dots(axes: Axes, chart: Bars) -> None:
    for row, name in enumerate(chart.names):
        values = [marks.values[name][0] for marks in chart.marks if name in marks.values]
        axes.plot([min(values), max(values)], [row, row], color=PALETTE["muted"], linewidth=1)
    for marks in chart.marks:
        places = [(value, chart.names.index(name)) for name, (value, _) in marks.values.items()]
        axes.plot(*zip(*places, strict=True), **_line_style(marks.look, False, 6), clip_on=False)


def _draw_bars(axes: Axes, chart: Bars, depth: int) -> None:
    """On a logarithmic axis they start from the reference. No text crosses that line."""
    reference = chart.reference or 0
    base = reference if chart.x.log else 0
    beside = offset_copy(axes.transData, axes.figure.figure, x=4, units="points")
    for row, name in enumerate(chart.names):
        present = [marks for marks in chart.marks if name in marks.values]
        for index, marks in enumerate(present):
            y = row + (index - (len(present) - 1) / 2) * 0.84 / depth
            value, text = marks.values[name]
            axes.barh(y, value - base, 0.68 / depth, base, **_bar_style(marks.look))
            x = max(value, reference)
            axes.text(x, y, text, va="center_baseline", size=_FONT - 1, transform=beside)


def _bar_limits(chart: Bars, span: float) -> tuple[float, float]:
    """They leave each bar room for its text."""
    marked = [pair for marks in chart.marks for pair in marks.values.values()]
    reference = chart.reference or 0
    ends = [
        (max(value, reference), span / max(span + 8 - 0.92 * _CHARACTER * len(text), 40))
        for value, text in marked
    ]
    if not chart.x.log:
        return 0, max(end * stretch for end, stretch in ends)
    low = min(reference, *(value for value, _ in marked)) / 1.25
    return low, max(low * (end / low) ** stretch for end, stretch in ends)


def _bars(chart: Bars, width: int) -> Figure:
    stacked = max(sum(name in marks.values for marks in chart.marks) for name in chart.names)
    depth = 1 if chart.dots else stacked
    keys: list[tuple[str, Artist]] = [
        (m.label, Line2D([], [], **_line_style(m.look, False, 6)))
        if chart.dots
        else (m.label, Patch(**_bar_style(m.look)))
        for m in chart.marks
        if m.label and m.values
    ]
    left = _MARGIN + 10 + _CHARACTER * max(map(len, chart.names))
    height = len(chart.names) * (3 + 13 * (2 if chart.tall else depth)) + 6
    figure, axes = _frame(chart, keys, width, left, height)
    limits = chart.x.limits or _bar_limits(chart, width - left - _RIGHT)
    _set_axis(axes, "x", chart.x._replace(label="", limits=limits), limits)
    figure.text(1 - _MARGIN / width, 12 / figure.bbox.height, chart.x.label, ha="right")
    if chart.reference:
        axes.axvline(chart.reference, color=PALETTE["ink"], linewidth=1, linestyle="--", zorder=0.9)
    if chart.dots:
        _draw_dots(axes, chart)
    else:
        _draw_bars(axes, chart, depth)
    axes.set_yticks(range(len(chart.names)), chart.names)
    axes.set_ylim(len(chart.names) - 0.3, -0.7)
    return figure


def _tidy(svg: str, chart: Chart) -> ElementTree.Element:
    """Without what would clash in a page of many charts, and with a name for screen readers."""
    root = ElementTree.fromstring(svg)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.tail = None
        if element.tag != "text":
            element.text = None
        if element.tag == "g":
            element.attrib.pop("id", None)
        if "d" in element.attrib:
            element.set("d", " ".join(element.attrib["d"].split()))
        if _LINK in element.attrib:
            element.set("href", element.attrib.pop(_LINK))
        if element.tag == "text":
            style = element.get("style", "").replace("'DejaVu Sans', ", "")
            element.set("style", style.replace("sans-serif", "Helvetica, Arial, sans-serif"))
    for part in list(root):
        if part.tag == "metadata" or part.find("style") is not None:
            root.remove(part)
    title = ElementTree.Element("title")
    title.text = f"{chart.title}. {chart.subtitle}"
    root.insert(0, title)
    size = {key: root.attrib[key].removesuffix("pt") for key in ("width", "height")}
    root.attrib.update(size, xmlns=_SVG, role="img")
    return root


def draw(chart: Chart, width: int = WIDTH) -> ElementTree.Element:
    """The chart on a card of its own, so that it reads on a page of any colour."""
    assert isinstance(chart, Plot | Bars)
    text = io.StringIO()
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # not the user's
        matplotlib.rcParams.update({**_SETTINGS, "svg.hashsalt": chart.slug})
        warnings.filterwarnings("ignore", "Glyph")  # the browser's fonts draw the text
        figure = _plot(chart, width) if isinstance(chart, Plot) else _bars(chart, width)
        figure.savefig(text, format="svg")
    return _tidy(text.getvalue(), chart)
