"""Why it learned: the factors of a rule's equation round one event, and a reward rule's policy."""

import math
from pathlib import Path

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from foreflex.logs.reader import Log
from foreflex.report.html import Panel
from foreflex.report.style import COLOURS, GREY, INK, legend_above, new_figure, with_margins
from foreflex.why.course import LearnedCourse, learned_course
from foreflex.why.events import AROUND_S
from foreflex.why.explain import Trace, explain
from foreflex.why.insight import Insight
from foreflex.why.learners import Chooser, Neuron
from foreflex.why.policy import PolicyMap
from foreflex_base.errors import ForeflexError

FOLLOWED_TICKS = 6000  # of a window with no end, as replay takes nearly as long as a run
MOST_PREDICTORS = 3
LEAST_CHANGE = 0.0005

File = str | Path | None


def why_panels(
    log: Log, from_s: float, to_s: float, rule: File, task: File
) -> tuple[list[Panel], list[str]]:
    """The figures, and sentences about any that are missing."""
    until_s = to_s if to_s < math.inf else from_s + FOLLOWED_TICKS / log.setup.rate_hz
    try:
        found = explain(log.path, rule, task, from_s, until_s)
    except ForeflexError as error:
        if rule or task:
            raise
        return [], [f"Why it learned is not shown. {error}."]
    panels, notes = [], [f"Why it learned is shown only in part: {found.lost}."] * bool(found.lost)
    learning = [trace for trace in found.traces if _learns(trace)]
    for trace in learning:
        if not trace.events_s:
            notes.append(
                f"The learner {trace.learner.name} met nothing to learn from between {from_s:g} s "
                f"and {min(until_s, log.result.robot_s):g} s. --from and --to choose another time."
            )
        elif isinstance(trace.learner, Neuron):
            panels.append(_correlation(trace, trace.learner))
        else:
            panels.append(_reward(trace))
    weights, policy, at_s = found.weights, found.policy, min(until_s, log.result.robot_s)
    if until_s < log.result.robot_s < to_s and log.result.weights:
        weights, at_s = log.result.weights, log.result.robot_s
        with Insight(log.setup, rule, task) as insight:
            for change in log.changes:
                insight.apply(change)
            policy = insight.policy(weights)
    choosers = [trace.learner for trace in learning if isinstance(trace.learner, Chooser)]
    if policy and choosers:
        panels += _policy(policy, choosers[0].observed, at_s)
    if (course := learned_course(weights)) and len(course.along_m):
        panels.append(_course(course, at_s))
    return panels, notes


def _learns(trace: Trace) -> bool:
    learner = trace.learner
    return bool((learner if isinstance(learner, Neuron) else learner.loop).rule.role == "learner")


def _correlation(trace: Trace, neuron: Neuron) -> Panel:
    def changes(at_s: float) -> dict[str, float]:
        near = trace.around(at_s)
        return {n: near[f"weight_{n}"][-1] - near[f"weight_{n}"][0] for n in neuron.predictors}

    at_s = max(trace.events_s, key=lambda at_s: sum(map(abs, changes(at_s).values())))
    near, moved = trace.around(at_s), changes(at_s)
    most = sorted(moved, key=lambda name: -abs(moved[name]))[:MOST_PREDICTORS]
    rows = {
        "predictor": "predictor u",
        "reflex": "reflex u₀",
        "slope": "du₀/dt (/s)",
        "product": "u · du₀/dt (/s)",
        "weight": "weight w",
    }
    figure = with_margins(new_figure(height_in=5.6), 0.75, 0.48, 0.15, 0.3)
    grid = figure.subplots(len(rows), sharex=True)
    for axes, (column, label) in zip(grid, rows.items(), strict=True):
        if column in near:
            axes.plot(near["time_s"], near[column], color=INK)
        else:
            for name, dashes in zip(most, ("-", "--", ":"), strict=False):
                axes.plot(near["time_s"], near[f"{column}_{name}"], dashes, label=_spaced(name))
        axes.axvline(at_s, color=GREY, lw=0.6, zorder=0)
        axes.set_ylabel(label)
        axes.yaxis.set_label_coords(-0.14, 0.5)
        axes.locator_params("y", nbins=3)
    grid[-1].set_xlabel("robot time (s)")
    legend_above(grid[0])
    told = [
        f"{_spaced(name)} {'rose' if moved[name] > 0 else 'fell'} by {abs(moved[name]):.2g}"
        for name in most[:2]
        if abs(moved[name]) >= LEAST_CHANGE
    ]
    outcome = (
        f"In these seconds the weight of {', and that of '.join(told)}"
        if told
        else "None of these weights changed"
    )
    caption = (
        f"At {at_s:.1f} s the reflex changed while a predictor was active. {outcome}. "
        f"No event from {trace.columns['time_s'][0]:.0f} to {trace.columns['time_s'][-1]:.0f} s "
        "moved them more."
    )
    return Panel(f"why-{neuron.name}", "Why it learned from the reflex", caption, figure)


def _reward(trace: Trace) -> Panel:
    rows = {"reward": "reward r", "value": "value V", "td_error": "TD error δ"}
    events_s = sorted({trace.events_s[0], trace.events_s[-1]})
    figure = with_margins(new_figure(height_in=4.2), 0.75, 0.48, 0.15, 0.3)
    grid = figure.subplots(len(rows), sharex=True)
    for axes, (column, label) in zip(grid, rows.items(), strict=True):
        for at_s, dashes in zip(events_s, ("-", "--"), strict=False):
            near = trace.around(at_s)
            axes.step(
                near["time_s"] - at_s, near[column], dashes, where="post", label=f"at {at_s:.1f} s"
            )
        axes.set(ylabel=label, xlim=(-AROUND_S, AROUND_S))
        axes.yaxis.set_label_coords(-0.14, 0.5)
        axes.locator_params(nbins=4)
    grid[-1].set_xlabel("time from the reward (s)")
    legend_above(grid[0])
    caption = (
        f"The {'first and the last large reward' if len(events_s) > 1 else 'one large reward'} "
        f"up to {trace.columns['time_s'][-1]:.0f} s. The value is what it expected, and it learns "
        "from the TD error: by how much things went better than that."
    )
    return Panel(f"why-{trace.learner.name}", "Why it learned from reward", caption, figure)


def _course(course: LearnedCourse, at_s: float) -> Panel:
    figure = new_figure(height_in=4.2)
    steering, speed = figure.subplots(2, sharex=True)
    steering.fill_between(
        course.along_m, course.surveyed_per_m, color=GREY, alpha=0.35, lw=0, label="surveyed"
    )
    steering.plot(course.along_m, course.steering_per_m, label="learned")
    steering.set_ylabel("steering to the left (1/m)")
    legend_above(steering)
    speed.plot(course.along_m, course.speed_m_s)
    speed.set(xlabel="way along the lap (m)", ylabel="planned speed (m/s)")
    speed.set_ylim(bottom=0, top=1.1 * max(course.speed_m_s.max(), 0.1))
    caption = "Its weights for each place of the lap, measured by its own wheels."
    return Panel("course", f"The course as it knows it at {at_s:g} s", caption, figure)


def _policy(policy: PolicyMap, observed: dict[str, str], at_s: float) -> list[Panel]:
    meanings = " ".join(
        f"{_spaced(n).capitalize()}: {observed[n]}." for n in (policy.x, policy.y) if n
    )
    held = f" Held at 0: {', '.join(map(_spaced, policy.held))}." if policy.held else ""
    sampled = " The chances are counted from a few tries." * policy.sampled
    return [
        Panel(
            "policy",
            f"Its policy at {at_s:g} s",
            f"The likeliest action for each observation, paler where it is less sure.{sampled} "
            f"{meanings}{held}",
            _actions(policy),
        ),
        Panel(
            "value",
            f"Its values at {at_s:g} s",
            "The reward that it expects from each observation on.",
            _values(policy),
        ),
    ]


def _actions(policy: PolicyMap) -> Figure:
    count = len(policy.actions)
    inks = np.array([to_rgb(COLOURS[action % len(COLOURS)]) for action in range(count)])
    sureness = (count * policy.chance.max(axis=2) - 1) / max(count - 1, 1)
    figure = _map(
        policy,
        1 - np.sqrt(sureness.clip(0, 1))[..., None] * (1 - inks[policy.chance.argmax(axis=2)]),
    )
    keys = [Patch(color=tuple(ink), label=w) for ink, w in zip(inks, policy.actions, strict=True)]
    legend_above(figure.axes[0], keys)
    return figure


def _values(policy: PolicyMap) -> Figure:
    figure = _map(policy, policy.value)
    figure.colorbar(figure.axes[0].collections[0], label="value")
    return figure


def _map(policy: PolicyMap, cells: np.ndarray) -> Figure:
    figure = new_figure(height_in=3.6 if policy.y else 1.8)
    axes = figure.add_subplot(xlabel=_spaced(policy.x), ylabel=_spaced(policy.y or ""))
    edges = [np.linspace(0, 1, count + 1) for count in cells.shape[1::-1]]
    axes.pcolormesh(edges[0], edges[1], cells, edgecolors="face", lw=0.3)
    axes.yaxis.set_visible(bool(policy.y))
    return figure


def _spaced(name: str) -> str:
    return name.replace("_", " ")
