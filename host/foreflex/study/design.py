"""What `compare` and `tune` share: checking the whole design before any run is spent on it."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from foreflex.control.config import read_config
from foreflex.control.robot import MAX_SEED
from foreflex.control.run import ticks_in
from foreflex.control.simulation import simulate, usual_place
from foreflex.records.tasks import built_in_tasks, declared
from foreflex.session.evaluate import MAX_TRIALS
from foreflex.study.jobs import Job, check_size, clean, distinct
from foreflex_base.errors import ForeflexError
from foreflex_base.files import read_text
from foreflex_build.user_files import is_user_file, short_name
from foreflex_sim.arenas.arena import Arena
from foreflex_sim.arenas.layouts import load_arena
from foreflex_sim.profile import Profile, load_profile

Names = str | Path | Iterable[str | Path]


class Design:
    """The task, its rules, the robot, and the settings that every run has.

    `rules` defaults to all of the task's, baselines first.
    """

    def __init__(
        self,
        task: str | Path,
        rules: Names | None = None,
        robot: str | Path | Profile | None = None,
        arenas: Names | None = None,
        config: str | Path | None = None,
        settings: Mapping[str, object] | None = None,
    ) -> None:
        self.task = declared(task)
        self.task_given = str(task)  # a name, or a file's path
        if not self.task.scores:
            scored = ", ".join(name for name, each in built_in_tasks().items() if each.scores)
            raise ForeflexError(f"{self.task.name} has no scores; choose from {scored}")
        self._task_source = read_text(Path(task)) if is_user_file(task) else None
        usual_arena, usual_robot = usual_place(task)
        self.profile = robot if isinstance(robot, Profile) else load_profile(robot or usual_robot)
        self.arenas = listed("arena", arenas or usual_arena)
        self._drawn: dict[tuple[str, int], Arena] = {}
        with simulate("empty", self.profile, task=task) as sample:
            self.parameters = sample.parameters
        roles, reference = self.task.rules, self.task.reference
        rules = rules or sorted(
            (rule for rule, role in roles.items() if role != "agent"),
            key=lambda rule: (rule != reference, roles[rule] != "baseline", rule),
        )
        typed = listed("rule", rules)
        self.rules = distinct("rule", (r if is_user_file(r) else r.lower() for r in typed))
        # A rule in a file brings parameters that the other rules do not have.
        self._shared = set(self.parameters)
        self._own: dict[str, tuple[str, set[str]]] = {}
        for rule in filter(is_user_file, self.rules):
            with simulate("empty", self.profile, rule=rule, task=task) as sample:
                self._own[str(rule)] = read_text(Path(rule)), set(sample.parameters)
                self.parameters |= sample.parameters
        self.settings = clean(read_config(config), self.parameters, config) if config else {}
        self.settings |= clean(settings or {}, self.parameters)

    def job(
        self,
        rule: str,
        arena: str,
        seed: int,
        minutes: float,
        changes: Mapping[str, object],
        trials: int,
    ) -> Job:
        if (arena, seed) not in self._drawn:
            self._drawn[arena, seed] = load_arena(arena, seed)
        source, names = self._own.get(rule, (None, self._shared))
        settings = self.settings | clean(changes, self.parameters)
        return Job(
            task=self.task.name,
            task_source=self._task_source,
            rule=short_name(rule),
            source=source,
            seed=seed,
            minutes=float(minutes),
            arena=self._drawn[arena, seed],
            profile=self.profile,
            settings={name: value for name, value in settings.items() if name in names},
            trials=trials,
        )


def rehearse(jobs: Iterable[Job]) -> None:
    """Have a robot set each of these up, which fails as the run would."""
    for job in jobs:
        with (
            job.files_at_hand() as (task, rule),
            simulate(job.arena, job.profile, rule=rule, task=task) as robot,
        ):
            ticks_in(job.minutes, robot.prepare(task, rule, settings=job.settings).rate_hz)
            if job.trials and not robot.task(task).trial:
                raise ForeflexError(f"{job.task} cannot be evaluated; leave out --trials")
        if not 0 <= job.trials <= MAX_TRIALS:
            raise ForeflexError(f"cannot make {job.trials} trials; give 0 to {MAX_TRIALS}")


def listed(what: str, names: Names) -> list[str]:
    """One name or several, each once."""
    return distinct(what, map(str, [names] if isinstance(names, str | Path) else names))


def seed_range(first: int, count: int) -> range:
    check_size(count)
    if count < 1 or not 0 <= first <= MAX_SEED - count:
        raise ForeflexError(f"cannot use {count} seeds from {first}; give 1 or more, from 0 on")
    return range(first, first + count)
