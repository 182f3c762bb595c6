"""Tables as HTML, for reports and notebooks."""

from collections.abc import Collection, Mapping, Sequence
from html import escape

Columns = Mapping[str, Mapping[str, str]]  # by heading, then by the row's label


def html_table(columns: Columns, corner: str = "", marked: Collection[str] = ()) -> str:
    """All text is escaped. The rows whose labels are `marked` get the class "marked"."""
    rows = [f"<tr>{_cells('th', [corner, *columns])}</tr>"]
    for label in dict.fromkeys(label for column in columns.values() for label in column):
        cells = _cells("td", [label, *(column.get(label, "") for column in columns.values())])
        rows.append(f'<tr class="marked">{cells}</tr>' if label in marked else f"<tr>{cells}</tr>")
    return f"<table>{''.join(rows)}</table>"


def _cells(tag: str, texts: Sequence[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)
