"""A well-formed copy of a cut or damaged log, for MCAP tools that need a file's summary."""

from dataclasses import dataclass
from pathlib import Path

from foreflex.logs.reader import LogFile
from foreflex.logs.writer import add_records, open_container
from foreflex_base.outputs import check_new, replacing


@dataclass(frozen=True)
class Mended:
    path: Path
    ticks: int
    cut: bool  # the run's end is missing from it, as from the log


def mend_log(log: str | Path, out: str | Path | None = None) -> Mended:
    """Copy all that is intact to a new file, by default beside the log, which stays as it is."""
    source = LogFile(log)
    path = Path(out) if out else source.path.with_name(f"{source.path.stem}-mended.mcap")
    check_new(path)
    ticks = 0
    with replacing(path) as scratch, scratch.open("wb") as file:
        writer = open_container(file, source.signals)
        for name, fields in source.notes():
            writer.add_metadata(name, fields)
        for rows in source.records():
            add_records(writer, rows.copy())
            ticks += len(rows)
        writer.finish()
    return Mended(path, ticks, source.result is None)
