"""One self-contained page of tables and figures."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from matplotlib.figure import Figure

from foreflex.report.style import as_svg
from foreflex_base.outputs import MARK, replacing
from foreflex_base.tables import Columns, html_table

# A figure is shown at so many pixels an inch. At the least, its text has 10 px, and it scrolls.
LEAST_PX, MOST_PX = 80, 116
NARROW_IN = 4.6  # two such figures fit side by side, and one fits a phone
# Each rule names the class, so that in a notebook the rest of the page is left alone.
CSS = """
.foreflex { font: 15px/1.5 system-ui, sans-serif; color: #1c1e21; background: white;
  max-width: 68rem; margin: 0 auto; padding: .5rem }
.foreflex h1 { font-size: 1.7rem; line-height: 1.2 } .foreflex h2 { font-size: 1.05rem; margin: 0 }
.foreflex p { max-width: 48rem; overflow-wrap: anywhere }
.foreflex .figures { display: grid; gap: 1.5rem 2rem; margin-bottom: 2rem;
  grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)) }
.foreflex figure { margin: 0; min-width: 0 } .foreflex .wide { grid-column: 1 / -1 }
.foreflex figcaption p { margin: 0; color: #555b63 } .foreflex svg { width: 100%; height: auto }
.foreflex .scroll { overflow-x: auto } .foreflex summary { cursor: pointer }
.foreflex table { border-collapse: collapse; margin: .5rem 0 2rem }
.foreflex .unbroken td + td { white-space: nowrap }
.foreflex .marked { background: #fff3d1 }
.foreflex th, .foreflex td { text-align: left; vertical-align: top; min-width: 5.5rem;
  padding: .25rem 1rem .25rem .25rem; border-bottom: 1px solid #dfe2e6 }
"""


@dataclass(frozen=True)
class Panel:
    name: str  # of its file, where figures are saved
    title: str
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Table:
    title: str
    columns: Columns
    marked: Collection[str] = ()  # the labels of rows that stand out
    unbroken: bool = False  # its cells are numbers, which keep to one line
    folded: bool = False  # it comes last, and opens on a click


def as_html(
    title: str, paragraphs: Sequence[str], tables: Sequence[Table], panels: Sequence[Panel]
) -> str:
    """An element with its own style, for a page or a notebook. All text is escaped."""
    filled = [table for table in tables if any(table.columns.values())]
    parts = [
        f"<h1>{escape(title)}</h1>",
        *(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs),
        *(_table(table) for table in filled if not table.folded),
        f'<div class="figures">{"".join(map(_figure, panels))}</div>',
        *(_table(table) for table in filled if table.folded),
    ]
    return f'<style>{CSS}</style><div class="foreflex">{"".join(parts)}</div>'


def write_page(path: Path, title: str, html: str) -> None:
    page = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        f'<meta name="generator" content="{MARK}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><main>{html}</main></html>\n"
    )
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8")


def _table(table: Table) -> str:
    title, rows = escape(table.title), _scrolling(html_table(table.columns, "", table.marked))
    if table.unbroken:
        rows = f'<div class="unbroken">{rows}</div>'
    if table.folded:
        return f"<details><summary>{title}</summary>{rows}</details>"
    return f"<h2>{title}</h2>{rows}"


def _figure(panel: Panel) -> str:
    width_in = float(panel.figure.get_figwidth())
    wide = width_in > NARROW_IN
    sizes = f"min-width: {wide * LEAST_PX * width_in:.0f}px; max-width: {MOST_PX * width_in:.0f}px"
    picture = _scrolling(f'<div style="{sizes}">{as_svg(panel.figure)}</div>')
    caption = (
        f"<figcaption><h2>{escape(panel.title)}</h2><p>{escape(panel.caption)}</p></figcaption>"
    )
    return f'<figure class="{"wide" * wide}">{caption if panel.title else ""}{picture}</figure>'


def _scrolling(html: str) -> str:
    return f'<div class="scroll">{html}</div>'
