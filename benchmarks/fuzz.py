"""Coverage-guided fuzzing of each parser that this project wrote. It needs the extra `fuzz`.

An input that fails is kept in the working folder, as crash-... or timeout-...
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PARSERS = (
    *("to-robot", "to-host", "wifi-to-robot", "wifi-to-host", "store", "weights", "maze"),
    *("arena", "map", "picture", "profile", "part", "task", "policy"),
)
TYPED = "arena", "map", "profile", "part", "task"
_VALUE = re.compile(rb'(?<![\w.])-?\d[\d.]*|true|"[^"\n]+"|\[[^][\n]*\](?!\])')
_ODD_VALUES = rb'0 -1 1e-9 999 1e99 nan inf [] {} "" "a\nb" "\u0000"'.split()


def swap_values(parser: str) -> int:
    """Give each value of each sample each odd value in turn. Returns the count.

    Changed bytes seldom leave a text file's syntax whole, so fuzzing seldom gets this far.
    """
    from benchmarks.faulty.parsers import CHECKS

    check, samples = CHECKS[parser]
    inputs = [
        sample[: found.start()] + odd + sample[found.end() :]
        for sample in samples
        for found in _VALUE.finditer(sample)
        for odd in _ODD_VALUES
    ]
    for data in inputs:
        try:
            check(data)
        except Exception as error:
            error.add_note(data.decode())
            raise
    return len(inputs)


def fuzz_here(parser: str, seconds: int, corpus: Path) -> None:
    """Never returns: libFuzzer ends the process."""
    import atheris

    with atheris.instrument_imports(include=["foreflex", "foreflex_sim", "foreflex_fw", "json"]):
        from benchmarks.faulty.parsers import CHECKS
    check, samples = CHECKS[parser]
    for number, sample in enumerate(samples):
        (corpus / str(number)).write_bytes(sample)
    words = rb'true false null [] {} "" -1 1.5 1e999 NaN Infinity \\ud800 \\n \xef\xbb\xbf'.split()
    quoted = (b'"' + word.replace(b'"', rb"\"") + b'"\n' for word in words)
    (corpus / "words").write_bytes(b"".join(quoted))
    options = f"-max_total_time={seconds}", f"-dict={corpus / 'words'}", "-timeout=30"
    atheris.Setup([parser, str(corpus), "-max_len=4096", *options], check)
    atheris.Fuzz()


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("parsers", nargs="*", help=f"any of {', '.join(PARSERS)}; default all")
    options.add_argument("--seconds", type=int, default=600, help="for each")
    options.add_argument("--corpus", type=Path, help="fuzz one parser, and keep its inputs here")
    options.add_argument("--swaps", action="store_true", help="try odd values, with no atheris")
    given = options.parse_args()
    if given.swaps:
        for parser in given.parsers or TYPED:
            print(f"{parser}: {swap_values(parser):,} inputs, no failure", flush=True)
        return
    if given.corpus:
        fuzz_here(given.parsers[0], given.seconds, given.corpus)
    print("| Parser | Seconds | Inputs | Branches reached | Failures |\n|---|---|---|---|---|")
    for parser in given.parsers or PARSERS:
        with tempfile.TemporaryDirectory() as corpus:
            command = [sys.executable, "-m", "benchmarks.fuzz", parser, "--corpus", corpus]
            command += ["--seconds", str(given.seconds)]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            sys.exit(f"{parser} failed:\n{done.stdout[-3000:]}{done.stderr[-1500:]}")
        inputs, branches = re.findall(r"#(\d+)\s+DONE\s+cov: (\d+)", done.stderr)[-1]
        print(f"| {parser} | {given.seconds} | {int(inputs):,} | {branches} | 0 |", flush=True)


if __name__ == "__main__":
    main()
