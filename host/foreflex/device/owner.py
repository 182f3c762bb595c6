"""The person at the robot, whose hands and eyes the self-test borrows."""

import sys
from collections.abc import Mapping

from foreflex_sim.modelling.selftest import Step

MOVES = {
    "pulse": "Each wheel will now turn for a second. Lift the robot, with fingers and cables "
    "clear of the wheels, and watch them.",
    "spin": "The robot will now turn on the spot six times, to measure its motors. Stand it on "
    "the floor, not a table, with slack in the cable.",
}
SIGHTS = {
    "lf": "left forwards",
    "lb": "left backwards",
    "rf": "right forwards",
    "rb": "right backwards",
    "n": "neither",
    "a": "again",
}


class Owner:
    """Nobody: steps that need hands are skipped, and wheels turn only if `wheels_may_turn`."""

    def __init__(self, wheels_may_turn: bool = False) -> None:
        self.wheels_may_turn = wheels_may_turn

    def does(self, step: Step) -> bool:
        """Return once `step` is done, or False to skip it."""
        return False

    def allows(self, move: str) -> bool:
        """Whether that one of MOVES may happen."""
        return self.wheels_may_turn

    def saw(self) -> str | None:
        """What the wheels just did, as a value of SIGHTS, or None if nobody watched."""
        return None

    def sees_light(self) -> bool | None:
        return None


class AtKeyboard(Owner):
    """Asks on standard error. At the end of input it skips, and allows nothing."""

    def does(self, step: Step) -> bool:
        return _choose(f"{step.prompt} (s skips):", {"": "yes", "y": "yes", "s": "skip"}) == "yes"

    def allows(self, move: str) -> bool:
        return _choose(f"{MOVES[move]} Go on? [y/N]", {"y": "yes", "n": "no", "": "no"}) == "yes"

    def saw(self) -> str | None:
        choices = ", ".join(f"{key} = {sight}" for key, sight in SIGHTS.items())
        return _choose(f"Which of the robot's wheels turned, and which way? {choices}:", SIGHTS)

    def sees_light(self) -> bool | None:
        answer = _choose("Does its light blink? [Y/n]", {"": "yes", "y": "yes", "n": "no"})
        return answer == "yes" if answer else None


def _choose(question: str, answers: Mapping[str, str]) -> str | None:
    while True:
        print(question, end=" ", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if not (line and sys.stdin.isatty()):
            print(file=sys.stderr)
        if not line:
            return None
        typed = " ".join(line.lower().split())
        if typed in answers or typed in answers.values():
            return answers.get(typed, typed)
