"""The log format, against the reference reader; cut and damaged logs; export and report."""

import csv
import json
import random
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.reader import NonSeekingReader, make_reader
from mcap.writer import Writer
from mcap_protobuf.decoder import DecoderFactory

import foreflex
from benchmarks.link_trials import meddled_run, rewrite
from foreflex.logs.export import _lines
from foreflex.logs.writer import CHUNK_TICKS
from foreflex_build.source import firmware_hash
from tests.support.commands import command, output, refusal

SAMPLE = Path(__file__).with_name("samples") / "log-format-1.mcap"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "forage.mcap"
    with foreflex.simulate(seed=3) as robot:
        meddled_run(robot, "forage", 3, 24, path)
    return foreflex.load_log(path)


def chunk_ends(path):
    """For each chunk, where it ends and how many ticks are whole by then."""
    with path.open("rb") as file:
        reader = make_reader(file)
        times = [message.log_time for _, _, message in reader.iter_messages()]
        return [
            (index.chunk_start_offset + index.chunk_length, times.index(index.message_end_time) + 1)
            for index in reader.get_summary().chunk_indexes
        ]


@pytest.mark.parametrize("opener", [make_reader, NonSeekingReader])
def test_the_reference_reader_gives_the_same_typed_values(log, opener):
    with log.path.open("rb") as file:
        reader = opener(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        rows = list(reader.iter_decoded_messages())
    assert len(rows) == 1200
    for name, column in log.columns.items():
        assert [getattr(row.decoded_message, name) for row in rows] == column.tolist(), name
    first = rows[0]
    assert type(first.decoded_message.tick) is int
    assert 4 < first.decoded_message.battery_v < 6 and first.channel.metadata["battery_v"] == "V"
    assert rows[50].message.log_time - first.message.log_time == 10**9


def test_the_indexes_lead_to_their_records(log):
    data = log.path.read_bytes()
    with log.path.open("rb") as file:
        reader = make_reader(file)
        summary = reader.get_summary()
        names = [note.name for note in reader.iter_metadata()]
        start_ns = summary.statistics.message_start_time + 10 * 10**9
        late = [message.sequence for _, _, message in reader.iter_messages(starting_at=start_ns)]
    assert names == ["setup", "versions", *["change"] * 4, "result"]
    assert late == list(range(500, 1200)) and summary.statistics.message_count == 1200
    for index in summary.chunk_indexes:
        at = index.message_index_offsets[1]
        assert data[at] == 7
        assert int.from_bytes(data[at + 1 : at + 9], "little") + 9 == index.message_index_length
        assert int.from_bytes(data[at + 15 : at + 23], "little") == index.message_start_time


def test_a_log_holds_all_that_made_the_run(log):
    setup = log.setup
    assert (setup.seed, setup.profile["name"], setup.firmware) == (3, "pico", firmware_hash())
    assert setup.arena.dock and setup.settings["battery.life_s"] == 10
    assert setup.weights.layout == log.result.weights.layout
    assert {"python", "foreflex", "numpy", "pybullet"} <= set(log.versions)
    assert [change.tick for change in log.changes] == [300, 600, 750, 750]
    assert log.changes[0].settings["td.gamma"] == 0.8
    assert log["loop_s"].any() and {"overruns", "free_bytes"} <= set(log.columns)


def test_the_first_format_still_opens():
    sample = foreflex.load_log(SAMPLE)
    assert sample["tick"].tolist() == list(range(30)) and not sample.cut
    assert sample["battery_v"][0] == 4.8 and sample.changes[0].settings == {"ico.rate": 0.5}


def test_a_log_cut_at_1000_offsets_gives_its_intact_part(log, tmp_path):
    data, ends, cut = log.path.read_bytes(), chunk_ends(log.path), tmp_path / "cut.mcap"
    assert max(np.diff([0, *(ticks for _, ticks in ends)])) <= CHUNK_TICKS
    edges = [end + off for end, _ in ends for off in (-1, 0, 1)]
    offsets = [*range(12), *edges, *random.Random(1).sample(range(len(data)), 1000)]
    result_at = data.index(b"\x06\0\0\0result")
    whole = np.array(list(log.columns.values()))
    for number, offset in enumerate(offsets):
        cut.write_bytes(data[:offset])
        intact = max((ticks for end, ticks in ends if end <= offset), default=0)
        if traced := number % 20 == 0:
            tracemalloc.start()
        try:
            got = foreflex.load_log(cut)
        except foreflex.ForeflexError:
            assert offset < data.index(b"\x08\0\0\0versions")
            continue
        finally:
            if traced:
                assert tracemalloc.get_traced_memory()[1] < 3_000_000
                tracemalloc.stop()
        assert np.array_equal(list(got.columns.values()), whole[:, :intact])
        assert got.cut or (offset > result_at and got.result == log.result)
        assert got.result.robot_s == intact / 50


def test_a_damaged_byte_never_gives_a_wrong_tick(log, tmp_path):
    data, damaged, rng = log.path.read_bytes(), tmp_path / "damaged.mcap", random.Random(2)
    ends = chunk_ends(log.path)
    heads = [data.index(b"\x04\0\0\0zstd", start) - 37 for start in (0, ends[1][0])]
    places = [head + off for head in heads for off in range(60)]
    for at in places + rng.sample(range(len(data)), 200):
        damaged.write_bytes(data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :])
        try:
            got = foreflex.load_log(damaged)
        except foreflex.ForeflexError:
            assert at < heads[0]
            continue
        ticks = got["tick"].astype(int)
        assert got.cut or len(ticks) == 1200
        assert np.array_equal(got["odometry_x_m"], log["odometry_x_m"][ticks])


def test_a_log_that_another_program_rewrote_reads_the_same(log, tmp_path):
    rewrite(log.path, tmp_path / "again.mcap", -1, None)
    again = foreflex.load_log(tmp_path / "again.mcap")
    assert again.result == log.result and again.changes == log.changes
    assert all(np.array_equal(again[name], log[name]) for name in log.columns)


@pytest.mark.parametrize("action", ["report", "export", "replay"])
def test_what_is_no_log_is_refused(log, tmp_path, action):
    path = tmp_path / "x.mcap"
    assert "No such file" in refusal(action, path)
    path.write_text("tick,x\n")
    assert "not an MCAP log" in refusal(action, path)
    with path.open("wb") as file:
        writer = Writer(file)
        writer.start()
        writer.finish()
    assert "holds no foreflex run" in refusal(action, path)
    path.write_bytes(log.path.read_bytes().replace(b"format\x01\0\0\x001", b"format\x01\0\0\x002"))
    assert "upgrade" in refusal(action, path)
    formula = log.path.read_bytes().replace(b'"name":"duty_left"', b'"name":"=1+2+3+45"')
    path.write_bytes(formula)
    assert "holds no foreflex run" in refusal(action, path)


def test_runs_are_logged_by_default_and_never_over_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    logs = [json.loads(output("run", "avoid", "--minutes", 0.01, "--json"))["log"] for _ in "ab"]
    before = Path(logs[0]).read_bytes()
    assert "already exists" in refusal("run", "avoid", "--log", logs[0])
    assert logs[0] != logs[1] and Path(logs[0]).read_bytes() == before


def test_export_gives_every_value_exactly(log, tmp_path):
    output("export", log.path, "--csv", tmp_path / "é x.csv")
    with (tmp_path / "é x.csv").open() as file:
        head, *rows = csv.reader(file)
    assert head == ["time_s", *log.columns]
    assert np.array_equal(np.array(rows, float).T, [log.time_s, *log.columns.values()])
    assert rows[100][head.index("tick")] == "100"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2), min_size=1))
def test_any_number_reads_back_from_csv(rows):
    lines = _lines(np.array(rows)).decode().splitlines()
    assert [tuple(map(float, line.split(","))) for line in lines] == rows


def test_export_replaces_only_its_own_kind(log, tmp_path):
    mine = tmp_path / "mine.csv"
    for _ in "ab":
        output("export", log.path, "--csv", mine, "--signal", "charge")
    assert mine.read_text().startswith("time_s,charge\n0,0.99")
    assert "'charge'" in refusal("export", log.path, "--signal", "chrage")
    mine.write_text("my,data\n")
    assert "did not make it" in refusal("export", log.path, "--csv", mine)
    assert "overwritten" in refusal("export", log.path, "--csv", log.path)
    assert mine.read_text() == "my,data\n"


@pytest.mark.parametrize("action", ["report", "export"])
def test_a_cut_log_is_read_and_said_to_be_cut(log, tmp_path, action):
    end, ticks = chunk_ends(log.path)[2]
    (tmp_path / "cut.mcap").write_bytes(log.path.read_bytes()[: end + 40])
    done = command(action, tmp_path / "cut.mcap")
    assert done.status == 0 and f"cut short; its first {ticks} ticks" in done.err
    text = Path(done.out.strip()).read_text()
    assert "cut short" in text if action == "report" else text.count("\n") == ticks + 1


def test_a_report_overlays_logs_and_saves_vector_figures(log, tmp_path):
    other = tmp_path / "<b>$x$.mcap"
    foreflex.run("avoid", minutes=0.1, seed=4, settings={"ico.rate": 0.123}, log=other)
    options = "--figures", tmp_path / "figures", "--signal", "turn_rad_s"
    page = Path(output("report", other, log.path, *options).strip()).read_text()
    assert "&lt;b&gt;$x$.mcap" in page and "<b>" not in page and "<script" not in page
    assert "<td>0.123</td>" in page and "td.gamma=0.8 at 6 s" in page
    saved = {path.name.split("-overlay-")[1]: path for path in (tmp_path / "figures").iterdir()}
    assert {"paths.pdf", "weights.pdf", "td-error.pdf", "turn_rad_s.pdf"} <= set(saved)
    assert page.count("<svg") == len(saved)
    pdf = saved["bumps.pdf"].read_bytes()
    assert b"/FontFile2" in pdf and b"/Subtype /Image" not in pdf
