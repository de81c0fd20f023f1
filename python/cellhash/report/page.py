"""Builds the page as a tree of elements, so that no text is ever read as markup."""

import copy
import itertools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from cellhash.report.document import Block, Chart, Group, Number, Section, Table
from cellhash.report.palette import PALETTE

TITLE = "The SHA-3 candidates on the Cell"
GENERATOR = "cellhash report"
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_VARIABLES = {colour: f"var(--{name})" for name, colour in PALETTE.items()}

Drawings = Mapping[str, Element]
"""Each chart's SVG, by its slug. Those that are absent are left out of the page."""


def file_name(block: Chart | Table) -> str:
    return f"charts/{block.slug}.svg" if isinstance(block, Chart) else f"tables/{block.slug}.csv"


def _add(parent: Element, tag: str, text: str = "", kind: str = "", **attributes: str) -> Element:
    element = SubElement(parent, tag, {"class": kind} if kind else {}, **attributes)
    element.text = text
    return element


def _add_footer(figure: Element, block: Chart | Table, note: str = "") -> None:
    name = file_name(block)
    _add(_add(figure, "footer", note), "a", name[-3:].upper(), href=name)


def _add_table(parent: Element, table: Table) -> None:
    figure = _add(parent, "figure", kind="table", id=f"table-{table.slug}")
    _add(figure, "figcaption", table.title)
    grid = _add(_add(figure, "div", kind="scroll", tabindex="0"), "table")
    head, body, columns = _add(grid, "thead"), _add(grid, "tbody"), table.headings
    if any(column.group for column in columns):
        line = _add(head, "tr")
        for group, members in itertools.groupby(columns, lambda column: column.group):
            scope = {"scope": "colgroup"} if group else {}
            _add(line, "th", group, colspan=str(len(list(members))), **scope)
    kinds = []
    for index, column in enumerate(columns):
        traits = {
            "text": any(isinstance(row[index], str) for row in table.rows),
            "starts": index > 0 and column.group != columns[index - 1].group,
            "strong": column.strong,
        }
        kinds.append(" ".join(trait for trait, present in traits.items() if present))
    line = _add(head, "tr")
    for column, kind in zip(columns, kinds, strict=True):
        _add(line, "th", column.name, kind, scope="col")
    for row in table.rows:
        name, *rest = (cell.text if isinstance(cell, Number) else cell or "–" for cell in row)
        line = _add(body, "tr")
        _add(line, "th", name, scope="row")
        for text, kind in zip(rest, kinds[1:], strict=True):
            _add(line, "td", text, kind)
    _add_footer(figure, table, table.note)


def _themed(drawing: Element) -> Element:
    themed = copy.deepcopy(drawing)
    del themed.attrib["xmlns"]
    for element in themed.iter():
        if style := element.get("style"):
            element.set("style", re.sub(r"#\w{6}", lambda m: _VARIABLES.get(m[0], m[0]), style))
    return themed


def _add_charts(parent: Element, charts: Sequence[Chart], drawings: Drawings) -> None:
    grid = _add(parent, "div", kind="charts few" if len(charts) < 3 else "charts")
    for chart in charts:
        if chart.slug in drawings:
            figure = _add(grid, "figure", kind="chart", id=f"chart-{chart.slug}")
            figure.append(_themed(drawings[chart.slug]))
            _add_footer(figure, chart)


def _add_blocks(parent: Element, blocks: Sequence[Block], drawings: Drawings) -> None:
    for are_charts, run in itertools.groupby(blocks, lambda block: isinstance(block, Chart)):
        members = list(run)
        if are_charts:
            _add_charts(parent, [each for each in members if isinstance(each, Chart)], drawings)
        for block in members:
            if isinstance(block, str):
                _add(parent, "p", block)
            elif isinstance(block, Table):
                _add_table(parent, block)
            elif isinstance(block, Group) and block.blocks:
                inner = _add(parent, "details") if block.folded else parent
                _add(inner, "summary" if block.folded else "h3", block.title)
                _add_blocks(inner, block.blocks, drawings)


def render(
    introduction: Sequence[str],
    headlines: Sequence[tuple[str, str]],
    sections: Sequence[Section],
    drawings: Drawings,
) -> str:
    """The whole page. It has no script, and loads nothing."""
    root = Element("html", lang="en")
    head, body = _add(root, "head"), _add(root, "body")
    _add(head, "meta", charset="utf-8")
    _add(head, "meta", name="generator", content=GENERATOR)
    _add(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "meta", content=_POLICY).set("http-equiv", "Content-Security-Policy")
    _add(head, "title", f"{TITLE}: cellhash")
    _add(head, "style", Path(__file__).with_name("style.css").read_text(encoding="utf-8"))
    header, main = _add(body, "header"), _add(body, "main")
    _add(header, "h1", TITLE)
    _add_blocks(header, introduction, drawings)
    tiles, contents = _add(header, "div", kind="headlines"), _add(header, "nav")
    for figure, meaning in headlines:
        _add(_add(tiles, "p"), "b", figure).tail = meaning
    for section in sections:
        _add(contents, "a", section.title, href=f"#{section.slug}")
        part = _add(main, "section", id=section.slug)
        _add(part, "h2", section.title)
        _add_blocks(part, section.blocks, drawings)
    return f"<!DOCTYPE html>\n{tostring(root, encoding='unicode', method='html')}\n"
