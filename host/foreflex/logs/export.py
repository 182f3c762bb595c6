"""A log's ticks as CSV."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
import orjson

from foreflex.logs.reader import LogFile
from foreflex_base.outputs import check_target, replacing
from foreflex_base.progress import progress_bar

_LINE_BYTES = 1 << 16


@dataclass(frozen=True)
class Exported:
    path: Path
    ticks: int
    cut: bool  # the log has no proper end


def export_csv(
    log: str | Path,
    csv: str | Path | None = None,
    signals: Sequence[str] | None = None,
    *,
    progress: bool = False,
) -> Exported:
    """Write `time_s` and the signals, a row a tick; by default all of them, beside the log."""
    source = LogFile(log)
    names = source.chosen(signals)
    path = Path(csv) if csv else source.path.with_suffix(".csv")
    check_target(path, ".csv", made_here=partial(_is_export, source.chosen(None)))
    ticks = 0
    with (
        replacing(path) as scratch,
        scratch.open("wb") as file,
        progress_bar("export", source.most_ticks, "ticks", progress) as show,
    ):
        # Signals' names are identifiers, so they need no quotes and cannot be formulas.
        file.write(",".join(["time_s", *names]).encode() + b"\n")
        for batch in source.batches():
            time_s = batch["tick"] / source.setup.rate_hz
            file.write(_lines(np.column_stack([time_s, *(batch[name] for name in names)])))
            ticks += len(batch)
            show(ticks)
    return Exported(path, ticks, source.result is None)


def _is_export(signals: list[str], file: IO[bytes]) -> bool:
    """Whether it begins as an export does: of some of these signals, or of all of another log's."""
    header, row = (file.readline(_LINE_BYTES).decode("ascii", "replace") for _ in range(2))
    first, *names = header.removesuffix("\n").split(",")
    known = set(names) <= set(signals) or names[:3] == signals[:3]
    numbers = re.fullmatch(rf"([-+.e\d]+(,[-+.e\d]+){{{len(names)}}}\n)?", row)
    return bool(first == "time_s" and names and known and numbers)


def _lines(rows: np.ndarray) -> bytes:
    """orjson prints an array in the shortest digits that read back exactly, and does it fast."""
    text = orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY)[2:-2] + b"],["
    return text.replace(b"],[", b"\n").replace(b".0,", b",").replace(b".0\n", b"\n")
