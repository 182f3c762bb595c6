"""One simulated run, described so fully that any process on any machine gives the same result."""

import hashlib
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

import foreflex
import foreflex_base
import foreflex_build
import foreflex_fw
import foreflex_sim
from foreflex.control.run import RunFailed
from foreflex.records.result import Result
from foreflex.session.evaluate import evaluate
from foreflex.session.run import run
from foreflex_base.errors import ForeflexError
from foreflex_base.settings import Parameter, Value, from_robot, to_robot
from foreflex_sim.arenas.arena import Arena
from foreflex_sim.profile import Profile
from foreflex_sim.runtimes import compiled

MAX_JOBS = 100_000
# A Dask worker may have several threads, and opening a world redirects the whole process's output.
_ONE_AT_A_TIME = threading.Lock()


class Job(msgspec.Struct, frozen=True, kw_only=True):
    task: str
    task_source: str | None = None  # of a task that is in a file
    rule: str
    source: str | None = None  # of a rule that is in a file
    seed: int
    minutes: float
    arena: Arena
    profile: Profile
    settings: dict[str, Value]
    trials: int = 0  # of `evaluate`, with the weights and in the world that the run ends with

    @property
    def key(self) -> str:
        return digest(self)

    @contextmanager
    def files_at_hand(self) -> Iterator[list[str | Path]]:
        """The task and rule as `run` takes them. The user's files may be on another machine."""
        with ExitStack() as stack:
            given: list[str | Path] = []
            for name, source in (self.task, self.task_source), (self.rule, self.source):
                if source is None:
                    given.append(name)
                    continue
                path = Path(stack.enter_context(tempfile.TemporaryDirectory()), name)
                path.write_text(source, encoding="utf-8")
                given.append(path)
            yield given


class Outcome(msgspec.Struct, frozen=True):
    result: Result
    trials: Result | None = None


def digest(content: object) -> str:
    """A name for `content` under this source code. Any edit to that changes it."""
    return hashlib.sha256(msgspec.json.encode([code(), content], order="sorted")).hexdigest()[:20]


@cache
def code() -> str:
    """A fingerprint of the source: firmware, simulator, and the host, which scores."""
    fingerprint = hashlib.sha256()
    for package in foreflex_fw, foreflex_base, foreflex_build, foreflex_sim, foreflex:
        for path in sorted(Path(package.__path__[0]).rglob("*.py"), key=Path.as_posix):
            fingerprint.update(path.read_text(encoding="utf-8").encode())
    return fingerprint.hexdigest()[:12]


def clean(
    settings: Mapping[str, object], parameters: Mapping[str, Parameter], source: object = None
) -> dict[str, Value]:
    """Checked, and spelled one way, so that equal settings make equal jobs."""
    checked = to_robot(settings, parameters, source)
    return {name: from_robot(value) for name, value in checked.items()}


def check_size(count: int) -> None:
    if count > MAX_JOBS:
        raise ForeflexError(f"that makes {count} runs; ask for at most {MAX_JOBS} at once")


def distinct(what: str, items: Iterable[Any]) -> list[Any]:
    """`items` without repeats."""
    if not (kept := list(dict.fromkeys(items))):
        raise ForeflexError(f"no {what} given; give at least one")
    return kept


def perform(job: Job, expected_code: str, compile_kernels: bool) -> Outcome:
    """A robot that stops itself early is a result too, which `ended` explains."""
    if code() != expected_code:
        raise ForeflexError("a worker has other foreflex source; install this one there, anew")
    shared: dict[str, Any] = {"seed": job.seed, "settings": job.settings, "log": False}
    shared |= {"arena": job.arena, "robot": job.profile}
    with _ONE_AT_A_TIME, job.files_at_hand() as (task, rule):
        if compile_kernels:
            compiled.compile_kernels()
        try:
            result = run(task, rule, minutes=job.minutes, **shared)
        except RunFailed as failure:
            assert failure.result
            result = failure.result
        trials = None
        if job.trials and result.ended == "finished":
            shared["arena"] = job.arena.as_left_at(result.robot_s)
            try:
                trials = evaluate(task, rule, weights=result.weights, trials=job.trials, **shared)
            except RunFailed as failure:
                assert failure.result
                result = replace(result, ended=f"{failure.result.ended}, in a trial")
    return Outcome(replace(result, weights=None), trials and replace(trials, weights=None))
