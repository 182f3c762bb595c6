"""Doing jobs on this machine's cores or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from multiprocessing.connection import wait
from typing import Any

from foreflex.study.folder import Folder
from foreflex.study.jobs import Job, Outcome, code, perform
from foreflex_base.errors import ForeflexError
from foreflex_base.extras import require

CONNECT_S = 10
WORKERS_S = 120  # a batch queue may be slow to start the first
COMPILE_FROM_MINUTES = 10  # of robot time in the whole study

Numbered = tuple[int, Outcome]
Work = Callable[[tuple[int, Job]], Numbered]
Spread = Callable[[Work, list[tuple[int, Job]]], Iterator[Numbered]]  # in any order


class Pool:
    def __init__(
        self, folder: Folder, spread: Spread, minutes: float, show: Callable[[float], None]
    ) -> None:
        self.folder = folder
        self.spread = spread
        self.work = partial(_numbered, code(), minutes >= COMPILE_FROM_MINUTES)
        self.show = show
        self.ran = self.recalled = 0

    def outcomes(self, jobs: Sequence[Job]) -> list[Outcome]:
        """In the order of `jobs`. Only those that the folder lacks are run."""
        known = {n: outcome for n, job in enumerate(jobs) if (outcome := self.folder.recall(job))}
        self.recalled += len(known)
        self.show(self.ran + self.recalled)
        if missing := [(n, job) for n, job in enumerate(jobs) if n not in known]:
            for n, outcome in self.spread(self.work, missing):
                self.folder.keep(jobs[n], outcome)
                known[n] = outcome
                self.ran += 1
                self.show(self.ran + self.recalled)
        return [known[n] for n in range(len(jobs))]


def _numbered(expected_code: str, compile_kernels: bool, item: tuple[int, Job]) -> Numbered:
    return item[0], perform(item[1], expected_code, compile_kernels)


@contextmanager
def workers(jobs: int | None, cluster: str | None) -> Iterator[Spread]:
    """`jobs` processes here (by default one a core), or the cluster at that address."""
    if jobs is not None and cluster:
        raise ForeflexError("--jobs is for this machine; leave it out, or --cluster")
    if jobs is not None and not 1 <= jobs <= 1024:
        raise ForeflexError(f"cannot use {jobs} processes; give 1 to 1024")
    if cluster:
        with _cluster(cluster) as spread:
            yield spread
        return
    joblib = require("joblib", "sim")

    def locally(work: Work, items: list[tuple[int, Job]]) -> Iterator[Numbered]:
        parallel = joblib.Parallel(
            jobs or -1,
            return_as="generator_unordered",
            batch_size=1,
            initializer=_start_worker,
            initargs=(_lifeline()[0],),
        )
        yield from parallel(joblib.delayed(work)(item) for item in items)

    yield locally


@cache
def _lifeline() -> tuple[Any, Any]:
    """A pipe that nothing is written to. However this process ends, the system closes it."""
    return multiprocessing.Pipe(duplex=False)


def _start_worker(lifeline: Any) -> None:
    def end_with_parent() -> None:
        wait([lifeline])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends the workers
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Spread]:
    dask = require("distributed", "cluster")
    try:
        client = dask.Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise ForeflexError(
            f"{address}: no Dask scheduler answers; give the tcp://HOST:PORT that it printed"
        ) from None

    def remotely(work: Work, items: list[tuple[int, Job]]) -> Iterator[Numbered]:
        try:
            client.wait_for_workers(1, timeout=WORKERS_S)
            for future in dask.as_completed(client.map(work, items, pure=False), loop=client.loop):
                yield future.result()
        except ForeflexError:
            raise
        except Exception as error:
            raise ForeflexError(
                f"{address}: {type(error).__name__}: {str(error)[:200]}; check that the cluster "
                "has workers and foreflex, then repeat the command to resume"
            ) from None

    with client:
        yield remotely
