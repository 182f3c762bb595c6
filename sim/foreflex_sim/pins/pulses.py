"""State machines that drive pins, and the parts that answer them with timed pulses."""

from foreflex_sim.modelling.circuit import Pulse
from foreflex_sim.pins.pio import StateMachine

DARK_US = 3000  # an RC sensor whose emitter is off


class Pulses:
    def __init__(self, outside: dict[int, int]) -> None:
        self.answers: dict[int, Pulse] = {}  # by the pin that answers
        self._outside = outside
        self._spans_us: dict[int, tuple[float, float]] = {}  # each pin's last pulse

    def run(self, machine: StateMachine, until_us: float) -> None:
        """Bring it up to that time, from one change of a pin to the next."""
        while (now_us := machine.now_us) < until_us:
            was_high, next_us = machine.high, until_us
            levels = was_high
            for gpio in range(machine.in_base, machine.in_base + max(machine.out_count, 1)):
                rise_us, fall_us = self._spans_us.get(gpio, (0, 0))
                levels |= (rise_us <= now_us < fall_us or self._outside.get(gpio, 1)) << gpio
                next_us = min([next_us, *(us for us in (rise_us, fall_us) if us > now_us)])
            seconds = max((next_us - now_us) / 1e6, 1 / machine.hz)
            machine.now_us += 1e6 * machine.run(levels, seconds)
            if fallen := was_high & ~machine.high:
                self._answer(fallen, machine)

    def _answer(self, fallen: int, machine: StateMachine) -> None:
        for gpio, (trigger, after_us, high_us, emitter) in self.answers.items():
            if fallen >> trigger & 1:
                lit = emitter is None or machine.high >> emitter & 1
                rise_us = machine.now_us + after_us
                self._spans_us[gpio] = rise_us, rise_us + (high_us if lit else DARK_US)
