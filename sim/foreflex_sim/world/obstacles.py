"""An arena's walls, obstacles and dock, as PyBullet bodies."""

import math
from collections.abc import Sequence

from foreflex_sim.arenas.arena import PAD_RADIUS_M, Arena, Box, Cylinder
from foreflex_sim.world.bullet import OBSTACLE, RAY, SHELL, SKIN, Engine, Vector

HEIGHT_M = 0.15
WALL_M = 0.1
SKIN_OBSTACLES = 100  # in one mesh; PyBullet takes at most 8192 vertices on macOS
OBSTACLE_FRICTION = 25  # Bullet multiplies it by the shell's, so the bumper gets 0.25


def add_furniture(engine: Engine, arena: Arena) -> list[int]:
    """Stand it all up, and return its bodies."""
    obstacles = [*_walls(arena), *arena.obstacles]
    bodies = [_add_solid(engine, obstacle) for obstacle in obstacles]
    for first in range(0, len(obstacles), SKIN_OBSTACLES):
        bodies.append(_add_skin(engine, obstacles[first : first + SKIN_OBSTACLES]))
    if engine.gui and arena.dock:
        pad = engine.call(
            "createVisualShape",
            engine.bullet.GEOM_CYLINDER,
            radius=PAD_RADIUS_M,
            length=0.004,
            rgbaColor=(0, 0.62, 0.45, 1),
        )
        bodies.append(engine.fix(-1, (*arena.dock.at_m, 0), visual=pad))
    return bodies


def _walls(arena: Arena) -> list[Box]:
    width_m, height_m = arena.size_m
    return [
        wall
        for side in (1, -1)
        for wall in (
            Box(at_m=(side * (width_m + WALL_M) / 2, 0), size_m=(WALL_M, height_m + 2 * WALL_M)),
            Box(at_m=(0, side * (height_m + WALL_M) / 2), size_m=(width_m + 2 * WALL_M, WALL_M)),
        )
    ]


def _add_solid(engine: Engine, obstacle: Box | Cylinder) -> int:
    """What the robot bumps into."""
    angle_rad = 0.0
    if isinstance(obstacle, Box):
        half_m = obstacle.size_m[0] / 2, obstacle.size_m[1] / 2, HEIGHT_M
        shape = engine.call("createCollisionShape", engine.bullet.GEOM_BOX, halfExtents=half_m)
        angle_rad = math.radians(obstacle.angle_deg)
    else:
        shape = engine.call(
            "createCollisionShape",
            engine.bullet.GEOM_CYLINDER,
            radius=obstacle.radius_m,
            height=2 * HEIGHT_M,
        )
    body = engine.fix(shape, (*obstacle.at_m, 0), angle_rad)
    engine.call("changeDynamics", body, -1, lateralFriction=OBSTACLE_FRICTION)
    engine.call("setCollisionFilterGroupMask", body, -1, OBSTACLE, SHELL)
    engine.paint(body, (0.55, 0.57, 0.6, 1))
    return body


def _add_skin(engine: Engine, obstacles: Sequence[Box | Cylinder]) -> int:
    """What rays hit. Bullet meets a triangle exactly, but a convex solid only by iterating.

    It reaches under the floor, so a ray from a rocking robot still meets it.
    """
    vertices_m: list[Vector] = []
    triangles: list[int] = []
    for obstacle in obstacles:
        corners_m, first = obstacle.outline_m(), len(vertices_m)
        vertices_m += [(*at_m, z_m) for at_m in corners_m for z_m in (-HEIGHT_M, HEIGHT_M)]
        for corner in range(len(corners_m)):
            this, next_ = first + 2 * corner, first + 2 * ((corner + 1) % len(corners_m))
            triangles += this, next_, this + 1, next_, next_ + 1, this + 1
    shape = engine.call(
        "createCollisionShape", engine.bullet.GEOM_MESH, vertices=vertices_m, indices=triangles
    )
    body = engine.fix(shape, (0, 0, 0))
    engine.call("setCollisionFilterGroupMask", body, -1, SKIN, RAY)
    engine.paint(body, (0, 0, 0, 0))
    return body
