"""The motor gate at each of its limits, and proof by mutation that these checks miss nothing."""

import ast
import copy
from pathlib import Path
from types import ModuleType

import pytest

from foreflex_fw.core import gate as real_gate
from foreflex_fw.core.board import FULL_DUTY
from foreflex_fw.core.declarations import Settings

SOUND = {"stale_ticks": 0, "stalled_ticks": 0, "opposed": (0, 0), "battery_mv": 4800}


class Motors:
    duty = "never halted"

    def drive(self, left, right):
        self.duty = left, right

    def halt(self):
        self.duty = None


def opened(module, ticks=10**6, attended=False, rate_hz=50, **settings):
    gate = module.Gate(Motors())
    gate.configure(Settings(settings))
    gate.open(ticks, attended, rate_hz)
    return gate


def state(module, gate):
    assert gate.is_open is (module.REASONS[gate.reason] == "running")
    assert gate.is_open or gate.board.duty is None
    return module.REASONS[gate.reason]


def drives(module, gate, most=600, **readings):
    """How many ticks are driven, up to `most`, and the state after them."""
    for tick in range(most):
        gate.supervise(**SOUND | readings)
        gate.drive(1, 2)
        if gate.board.duty != (1, 2):
            return tick, state(module, gate)
    return most, state(module, gate)


def check_it_boots_halted_and_shut(module):
    gate = module.Gate(Motors())
    assert (state(module, gate), gate.ticks) == ("idle", 0)
    gate.drive(1, 1)
    assert (state(module, gate), gate.ticks) == ("idle", 0)


def check_a_run_lasts_exactly_its_ticks(module):
    gate = opened(module, 7)
    assert drives(module, gate) == (7, "finished") and gate.ticks == 7
    gate.last_tick = 3  # and not only when the count is hit exactly
    gate.is_open, gate.reason = True, module.RUNNING
    assert drives(module, gate) == (0, "finished")


def check_the_first_reason_stands_and_each_close_halts(module):
    gate = opened(module)
    gate.close(module.BUTTON)
    gate.board.duty = 5, 5
    gate.close(module.STOPPED)
    assert state(module, gate) == "button"
    gate = opened(module)
    gate.close(module.STOPPED)
    assert state(module, gate) == "stopped"


def check_duty_passes_to_its_limits_and_no_further(module):
    for side in 0, 1:
        for sign in 1, -1:
            gate, duty = opened(module), [0, 0]
            duty[side] = sign * FULL_DUTY
            gate.drive(*duty)
            assert gate.board.duty == tuple(duty)
            duty[side] += sign
            gate.drive(*duty)
            assert (state(module, gate), gate.ticks) == ("fault", 1)


def check_time_limits_at_every_rate(module):
    # 1000 and 999 Hz are beyond the firmware's range, but show a limit that is 1 ms out.
    for rate_hz in 25, 50, 200, 999, 1000:
        silent, stale, low, stalled = (ms * rate_hz // 1000 for ms in (400, 300, 200, 2000))
        gate = opened(module, attended=True, rate_hz=rate_hz)
        assert drives(module, gate) == (silent, "host silent")
        gate = opened(module, rate_hz=rate_hz)
        assert drives(module, gate, battery_mv=3999) == (low, "low battery")
        for reading, limit, reason in (
            ("stale_ticks", stale, "stale sensor"),
            ("stalled_ticks", stalled, "stalled"),
        ):
            gate = opened(module, rate_hz=rate_hz)
            assert drives(module, gate, 1, **{reading: limit}) == (1, "running")
            assert drives(module, gate, 1, **{reading: limit + 1}) == (0, reason)


def check_a_wheel_that_turns_against_its_drive_is_named(module):
    for rate_hz in 25, 50, 200, 999, 1000:
        most = 250 * rate_hz // 1000
        for opposed, expected in (
            ((most, most), (1, "running")),
            ((most + 1, 0), (0, "left wheel reversed")),
            ((0, most + 1), (0, "right wheel reversed")),
            ((most + 1, -1), (0, "left wheel reversed")),
            ((-1, most + 1), (0, "right wheel reversed")),
            ((most + 2, 1), (0, "both wheels reversed")),
            ((1, most + 2), (0, "both wheels reversed")),
        ):
            assert drives(module, opened(module, rate_hz=rate_hz), 1, opposed=opposed) == expected


def check_a_heartbeat_buys_the_full_time_and_only_an_attended_run_needs_one(module):
    gate = opened(module, attended=True)
    assert drives(module, gate, 20) == (20, "running")
    gate.hear()
    assert drives(module, gate) == (20, "host silent")
    assert drives(module, opened(module), 50) == (50, "running")


def check_a_dip_in_voltage_is_forgiven_and_the_limit_follows_its_setting(module):
    gate = opened(module)
    assert drives(module, gate, 10, battery_mv=3999) == (10, "running")
    assert drives(module, gate, 30, battery_mv=4000) == (30, "running")
    assert drives(module, gate, battery_mv=3999) == (10, "low battery")
    gate = opened(module, **{"safety.low_battery_v": 5_000_000})
    assert drives(module, gate) == (10, "low battery")
    allowed = [module.LOW_BATTERY.allows(uv) for uv in (999_999, 10**6, 30 * 10**6, 30_000_001)]
    assert allowed == [False, True, True, False]


def check_a_new_run_inherits_nothing(module):
    gate = opened(module, attended=True)
    drives(module, gate, battery_mv=0)
    gate.open(30, True, 50)
    assert drives(module, gate, 10, battery_mv=0) == (10, "running")
    assert drives(module, gate) == (10, "host silent") and gate.ticks == 20


CHECKS = [check for name, check in dict(globals()).items() if name.startswith("check_")]


@pytest.mark.parametrize("check", CHECKS)
def test_the_gate(check):
    check(real_gate)


ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv)
REASON_NAMES = [name for name, value in vars(real_gate).items() if value in range(13)]


def changed(node, **fields):
    node = copy.copy(node)
    vars(node).update(fields)
    return node


def variants(node):
    """Each small change to one node. Forcing each condition both ways covers every branch."""
    match node:
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Compare(ops=ops):
            for at, op in enumerate(ops):
                for other in set(ORDERINGS) - {type(op)}:
                    yield changed(node, ops=[*ops[:at], other(), *ops[at + 1 :]])
        case ast.BoolOp(op=op, values=values):
            yield changed(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())
            yield from values
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.If() | ast.IfExp():
            yield from (changed(node, test=ast.Constant(value)) for value in (True, False))
        case ast.Name(id=name, ctx=ast.Load()) if name in REASON_NAMES:
            yield from (changed(node, id=other) for other in REASON_NAMES if other != name)
        case ast.Assign(targets=[_, _, *_] as targets):
            yield from (changed(node, targets=[t for t in targets if t is not u]) for u in targets)
    if isinstance(node, ast.BinOp | ast.AugAssign):
        yield from (changed(node, op=op()) for op in OPERATORS if not isinstance(node.op, op))
    if isinstance(node, ast.Assign | ast.AugAssign) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    ):
        yield ast.Pass()


def mutants(tree):
    """Change `tree` in place, one way after another, and say how."""
    for parent in list(ast.walk(tree)):
        for field, value in ast.iter_fields(parent):
            holder = value if isinstance(value, list) else vars(parent)
            for key in range(len(value)) if isinstance(value, list) else [field]:
                node = holder[key]
                for variant in list(variants(node)):
                    holder[key] = variant
                    yield f"line {node.lineno}: {ast.unparse(variant).splitlines()[0]}"
                holder[key] = node


def survives(tree):
    module = ModuleType("mutant")
    try:
        exec(compile(ast.fix_missing_locations(tree), "mutant", "exec"), vars(module))
        for check in CHECKS:
            check(module)
    except Exception:
        return False
    return True


def test_no_mutant_survives():
    tree = ast.parse(Path(real_gate.__file__).read_text())
    assert survives(tree)
    verdicts = [(change, survives(tree)) for change in mutants(tree)]
    assert len(verdicts) > 200
    assert [change for change, survived in verdicts if survived] == []
