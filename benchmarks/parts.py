"""`avoid` on robots with other parts: one to eight range sensors, no bumpers, no encoders."""

from collections.abc import Iterator

from benchmarks.table import Plan, Row, main
from benchmarks.trials import runs
from foreflex_sim.profile import Profile, load_profile

MINUTES, LAST_S = 4, 120
MIRRORED = {"learn.wiring": "mirrored"}
FANS_DEG = (
    (0,),
    (-25, 25),
    (-40, 0, 40),
    (15, -50, 50, -15),
    (0, 60, -30, 30, -60),
    (-12, 36, 60, -60, 12, -36),
    (45, 0, -70, 22, -45, 70, -22),
    (-135, 0, 90, -45, 180, 45, -90, 135),
)


def robots() -> Iterator[tuple[str, Profile]]:
    pico = load_profile("pico")
    for fan in FANS_DEG:
        yield f"range sensors at {list(fan)}", pico.with_keys("vl53l4cd", bearings_deg=fan)
    for kind in "encoders", "bumpers":
        yield f"no {kind}", pico.without(kind)


def learning(plan: Plan) -> Iterator[Row]:
    for name, robot in robots():
        bumps, cells = [], []
        for rule in "ico", "reflex":
            lives = runs(plan, "avoid", rule, MINUTES, robot=robot, settings=MIRRORED)
            bumps.append(sum(t >= 60 * MINUTES - LAST_S for r in lives for t in r.bumps_at_s))
            cells.append(sum(life.cells_last_2min or 0 for life in lives))
        measured = (
            f"{bumps[0]} bumps against {bumps[1]} for `reflex`, "
            f"on {cells[0] / cells[1]:.0%} of its floor"
        )
        yield Row(name, measured, "under half", 2 * bumps[0] < bumps[1])


if __name__ == "__main__":
    main(__doc__, {"learning": learning})
