"""A comparison's files: CSV tables, vector figures, and a page with all of it."""

import io
from collections.abc import Iterator, Mapping
from importlib.metadata import version

import msgspec

from foreflex.study.comparison import Comparison, plain
from foreflex.study.design import Design
from foreflex.study.folder import Folder
from foreflex.study.jobs import code

Row = Mapping[str, object]


def publish(comparison: Comparison, design: Design, folder: Folder) -> str:
    """Returns the page's content."""
    from foreflex.report.html import Table, as_html, write_page
    from foreflex.report.style import UNDATED, styled
    from foreflex.study.plots import panels

    for name, rows in ("summary", _summary), ("curves", _curves), ("runs", _runs):
        folder.write_csv(f"{name}.csv", list(rows(comparison)))
    record = {
        "format": "foreflex-comparison",
        "version": 1,
        "foreflex": version("foreflex"),
        "source": code(),
        "robot": design.profile,
        "settings": design.settings,
        **{k: v for k, v in comparison.figures().items() if k not in ("folder", "ran")},
    }
    folder.write("comparison.json", msgspec.json.format(msgspec.json.encode(record)))
    with styled():
        drawn = panels(comparison)
        for panel in drawn:
            # Laid out once, not again for each file.
            layout = panel.figure.get_layout_engine()
            assert layout
            layout.execute(panel.figure)
            panel.figure.set_layout_engine(None)
            for kind, metadata in UNDATED.items():
                picture = io.BytesIO()
                panel.figure.savefig(picture, format=kind, metadata=metadata)
                folder.write(f"{panel.name}.{kind}", picture.getvalue())
        title = f"compare {comparison.task}"
        paired = f"Minus {comparison.reference_name}, paired by seed"
        tables = [
            Table("What was run", {"every run": _shared(comparison, design)}),
            Table("Figures", _by_measure(comparison, False), unbroken=True),
            Table(paired, _by_measure(comparison, True), unbroken=True),
        ]
        html = as_html(title, [comparison.lead], tables, drawn)
    write_page(folder.path / "report.html", title, html)
    return html


def _shared(comparison: Comparison, design: Design) -> dict[str, str]:
    swept = {name for name, _ in next(iter(comparison.outcomes)).swept}
    return {
        "robot": design.profile.name,
        "arena": ", ".join(comparison.arenas),
        **{name: str(value) for name, value in design.settings.items() if name not in swept},
    }


def _by_measure(comparison: Comparison, differences: bool) -> dict[str, dict[str, str]]:
    columns: dict[str, dict[str, str]] = {}
    for condition, row in comparison.table(differences).items():
        for label, text in row.items():
            columns.setdefault(label, {})[comparison.name(condition)] = text
    return columns


def _summary(comparison: Comparison) -> Iterator[Row]:
    for condition in comparison.outcomes:
        for measure in comparison.measures:
            difference = plain(comparison.difference(condition, measure))
            yield {
                **condition.columns(),
                "figure": measure.name,
                **plain(comparison.estimate(condition, measure)),
                "reference": comparison.reference(condition).label,
                **{f"difference_{name}": number for name, number in difference.items()},
                "seeds": len(comparison.seeds),
                "ended_early": comparison.ended_early(condition),
            }


def _curves(comparison: Comparison) -> Iterator[Row]:
    for condition in comparison.outcomes:
        for curve in comparison.curves:
            points = zip(comparison.bins_s, comparison.curve(condition, curve), strict=True)
            for (from_s, to_s), estimate in points:
                when = {"figure": curve.name, "from_s": from_s, "to_s": to_s}
                yield {**condition.columns(), **when, **plain(estimate)}


def _runs(comparison: Comparison) -> Iterator[Row]:
    for condition, outcomes in comparison.outcomes.items():
        for outcome in outcomes:
            result = outcome.result
            shares = {measure.name: measure.of(outcome) for measure in comparison.measures}
            yield {
                **condition.columns(),
                "seed": result.seed,
                "robot_s": result.robot_s,
                "ended": result.ended,
                "attempts": len(result.attempts),
                **{name: round(a / b, 6) if b else None for name, (a, b) in shares.items()},
                "weights_crc32": result.weights_crc32,
            }
