"""One self-contained page of tables and figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from matplotlib.figure import Figure

from foreflex.report.style import as_svg
from foreflex_base.outputs import MARK, replacing

CSS = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1e21; background: white;
       max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
main { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr));
       gap: 1.5rem 2rem }
figure { margin: 0 } figure.wide { grid-column: 1 / -1 } svg { width: 100%; height: auto }
.wide svg { max-height: 26rem } h2 { font-size: 1.05rem; margin: 0 }
figcaption p { margin: 0; color: #555b63 }
table { border-collapse: collapse; margin: 1rem 0 2rem }
td:first-child { white-space: nowrap }
th, td { text-align: left; padding: .25rem 1.5rem .25rem 0; border-bottom: 1px solid #dfe2e6 }
"""


@dataclass(frozen=True)
class Panel:
    name: str  # of its file, where figures are saved
    title: str
    caption: str
    figure: Figure


def write_page(
    path: Path,
    title: str,
    lead: str,
    table: Mapping[str, Mapping[str, str]],
    panels: Sequence[Panel],
) -> None:
    """`table` has a column for each key. All text is escaped."""
    labels = dict.fromkeys(label for column in table.values() for label in column)
    rows = [_row("th", ["", *table])]
    rows += [_row("td", [label, *(c.get(label, "") for c in table.values())]) for label in labels]
    figures = [
        f'<figure class="{"wide" if panel.figure.get_figwidth() > 6 else ""}"><figcaption>'
        f"<h2>{escape(panel.title)}</h2><p>{escape(panel.caption)}</p></figcaption>"
        f"{as_svg(panel.figure)}</figure>"
        for panel in panels
    ]
    page = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        f'<meta name="generator" content="{MARK}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{CSS}</style>"
        f"<h1>{escape(title)}</h1><p>{escape(lead)}</p><table>{''.join(rows)}</table>"
        f"<main>{''.join(figures)}</main></html>\n"
    )
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8")


def _row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"
