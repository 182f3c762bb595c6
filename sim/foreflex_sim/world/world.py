"""The PyBullet world: a robot in an arena, to step and to probe."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from foreflex_sim.arenas.arena import Arena
from foreflex_sim.arenas.starts import Pose
from foreflex_sim.vehicle import Vehicle
from foreflex_sim.world.bullet import FLOOR, SHELL, SKIN, WHEEL, Engine, Vector, hushed, turned
from foreflex_sim.world.chassis import WHEELS, add_chassis
from foreflex_sim.world.obstacles import add_furniture
from foreflex_sim.world.rotors import GRAVITY_M_S2, Rotors

TOUCH_M = 0.0002
SOLVER_ITERATIONS = 20


class World:
    def __init__(
        self,
        arena: Arena,
        vehicle: Vehicle,
        wheel_radii_m: tuple[float, float],
        gui: bool = False,
        solver_iterations: int = SOLVER_ITERATIONS,
    ) -> None:
        self.engine = engine = Engine(gui)
        self.bullet, self.client = engine.bullet, engine.client
        self.axle_m = max(wheel_radii_m)
        self.rotors = Rotors(vehicle, self.axle_m)
        self.furniture: list[int] = []
        with _undrawn(engine, arena) if gui else nullcontext():
            engine.call("setGravity", 0, 0, -GRAVITY_M_S2)
            engine.call(
                "setPhysicsEngineParameter",
                numSolverIterations=solver_iterations,
                deterministicOverlappingPairs=1,
            )
            tyres = vehicle.body.tyre_friction  # Bullet multiplies the two frictions
            self.floor = _add_floor(engine, (arena.floor.grip or tyres) / tyres)
            self.robot = add_chassis(engine, vehicle, wheel_radii_m, self.rotors.wheel_kg_m2)
            self.furnish(arena)

    def close(self) -> None:
        self.engine.close()

    def furnish(self, arena: Arena) -> None:
        """Stand up the arena's walls and obstacles, in place of any that stood before."""
        for body in self.furniture:
            self.engine.call("removeBody", body)
        self.furniture = add_furniture(self.engine, arena)

    def set_step(self, step_s: float) -> None:
        self.engine.call("setTimeStep", step_s)

    def place(self, pose: Pose) -> None:
        """Put the robot down at rest."""
        x_m, y_m, heading_rad = pose
        at_m = x_m, y_m, self.axle_m
        self.engine.call("resetBasePositionAndOrientation", self.robot, at_m, turned(heading_rad))
        for wheel, state in zip(WHEELS, self.wheel_states(), strict=True):
            self.engine.call("resetJointState", self.robot, wheel, state[0], 0)
        self.rotors.rest()
        self.engine.call("performCollisionDetection")

    # What follows runs in every tick, so it calls PyBullet directly.

    def step(self, speeds_rad_s: Sequence[float], torques_nm: Sequence[float]) -> None:
        """One physics step, with each wheel urged towards a speed by at most that torque."""
        bullet = self.bullet
        bullet.setJointMotorControlArray(
            self.robot,
            WHEELS,
            bullet.VELOCITY_CONTROL,
            targetVelocities=speeds_rad_s,
            forces=torques_nm,
            physicsClientId=self.client,
        )
        bullet.stepSimulation(self.client)

    def wheel_states(self) -> Any:
        """For each wheel, its angle, its speed, its joint's forces and its motor's torque."""
        return self.bullet.getJointStates(self.robot, WHEELS, self.client)

    def attitude(self) -> tuple[Pose, float]:
        """The robot's pose, and the cosine of its tilt."""
        at_m, (x, y, z, w) = self.bullet.getBasePositionAndOrientation(self.robot, self.client)
        return (at_m[0], at_m[1], math.atan2(2 * z * w, w * w - z * z)), 1 - 2 * (x * x + y * y)

    def touches(self) -> list[Vector]:
        """Where the robot touches a wall or an obstacle."""
        return [
            contact[5]
            for contact in self.bullet.getContactPoints(self.robot, -1, -1, -2, self.client)
            if contact[2] != self.floor and (contact[8] < TOUCH_M or contact[9] > 0)
        ]

    def cast(self, starts_m: Sequence[Vector], ends_m: Sequence[Vector]) -> list[float]:
        """The share of each ray, given in the robot's frame, that is clear of obstacles."""
        return [hit[2] for hit in self._hits(starts_m, ends_m)]

    def strike(
        self, starts_m: Sequence[Vector], ends_m: Sequence[Vector]
    ) -> list[tuple[float, Vector, Vector]]:
        """As `cast`, with the place and the normal of each hit, in the arena's frame."""
        return [hit[2:] for hit in self._hits(starts_m, ends_m)]

    def _hits(self, starts_m: Sequence[Vector], ends_m: Sequence[Vector]) -> Any:
        return self.bullet.rayTestBatch(
            starts_m, ends_m, 1, self.robot, -1, -1, SKIN, 0.0, self.client
        )

    def in_sight(self, from_m: Vector, to_m: Vector) -> bool:
        hit = self.bullet.rayTest(from_m, to_m, SKIN, -1, self.client)
        return bool(hit[0][0] < 0)


def _add_floor(engine: Engine, friction: float) -> int:
    floor = engine.fix(engine.call("createCollisionShape", engine.bullet.GEOM_PLANE), (0, 0, 0))
    engine.call("changeDynamics", floor, -1, lateralFriction=friction)
    engine.call("setCollisionFilterGroupMask", floor, -1, FLOOR, WHEEL | SHELL)
    engine.paint(floor, (0.95, 0.95, 0.95, 1))
    return floor


@contextmanager
def _undrawn(engine: Engine, arena: Arena) -> Iterator[None]:
    """The window draws only once all is built, or each call would wait for a frame."""
    with hushed():  # its thread goes on printing while it draws its first shapes
        for part in "GUI", "SHADOWS", "RENDERING":
            engine.call("configureDebugVisualizer", getattr(engine.bullet, f"COV_ENABLE_{part}"), 0)
        yield
        engine.call("configureDebugVisualizer", engine.bullet.COV_ENABLE_RENDERING, 1)
        engine.call("resetDebugVisualizerCamera", 0.85 * max(arena.size_m), 0, -65, (0, -0.1, 0))
