"""The robot as a PyBullet body: a disc or a rectangle, on two wheels and two casters."""

from foreflex_sim.vehicle import Body, Vehicle
from foreflex_sim.world.bullet import FLOOR, OBSTACLE, SHELL, WHEEL, Engine

WHEELS = (0, 1)  # their links: left, then right
SHELL_FRICTION = 0.01  # the casters are part of the shell
CASTERS = 2  # a rectangle's third link
HULL_MARGIN_M = 0.001  # which Bullet adds round a convex hull
UPRIGHT = (0, 0, 0, 1)


def add_chassis(
    engine: Engine, vehicle: Vehicle, wheel_radii_m: tuple[float, float], wheel_kg_m2: float
) -> int:
    bullet, body = engine.bullet, vehicle.body
    axle_m = max(wheel_radii_m)
    caster_m = axle_m / 3
    # The casters stand a hair clear of the floor, so the wheels carry the weight.
    caster_z_m = caster_m - axle_m * 0.98
    casters_m = [0.95 * body.front_m - caster_m, caster_m - 0.95 * body.back_m]
    wheel_kg = body.mass_kg / 40
    shell_kg = body.mass_kg - 2 * wheel_kg
    # Each link: its mass, its shape, its place and its joint.
    links = [
        (
            wheel_kg,
            engine.call("createCollisionShape", bullet.GEOM_SPHERE, radius=radius_m),
            (0.0, side * body.track_m / 2, radius_m - axle_m),
            bullet.JOINT_REVOLUTE,
        )
        for side, radius_m in zip((1, -1), wheel_radii_m, strict=True)
    ]
    if body.size_m:
        # Bullet's pose is that of the base's mass, which must stay on the axle. So half of the
        # mass is in a link that is twice as far off as the rectangle's middle.
        ballast_m = body.front_m - body.back_m
        shell_kg /= 2
        shell = _hull(engine, body, axle_m)
        casters = engine.call(
            "createCollisionShapeArray",
            [bullet.GEOM_SPHERE] * 2,
            radii=[caster_m] * 2,
            collisionFramePositions=[(x_m - ballast_m, 0, caster_z_m) for x_m in casters_m],
        )
        links.append((shell_kg, casters, (ballast_m, 0, 0), bullet.JOINT_FIXED))
        slab_m2 = (body.size_m[0] ** 2 + body.size_m[1] ** 2) / 12
        inertia_kg_m2 = body.mass_kg * max(slab_m2 - ballast_m**2 / 4, slab_m2 / 4)
    else:
        shell = engine.call(
            "createCollisionShapeArray",
            [bullet.GEOM_CYLINDER, bullet.GEOM_SPHERE, bullet.GEOM_SPHERE],
            radii=[body.radius_m, caster_m, caster_m],
            lengths=[axle_m, 0, 0],
            collisionFramePositions=[(0, 0, 0), *((x_m, 0, caster_z_m) for x_m in casters_m)],
        )
        inertia_kg_m2 = body.mass_kg * body.radius_m**2 / 2
    masses_kg, shapes, places_m, joints = zip(*links, strict=True)
    count = len(links)
    robot: int = engine.call(
        "createMultiBody",
        shell_kg,
        shell,
        linkMasses=masses_kg,
        linkCollisionShapeIndices=shapes,
        linkVisualShapeIndices=[-1] * count,
        linkPositions=places_m,
        linkOrientations=[UPRIGHT] * count,
        linkInertialFramePositions=[(0, 0, 0)] * count,
        linkInertialFrameOrientations=[UPRIGHT] * count,
        linkParentIndices=[0] * count,
        linkJointTypes=joints,
        linkJointAxis=[(0, 1, 0)] * count,
    )
    if body.size_m:
        engine.call(
            "changeDynamics",
            robot,
            CASTERS,
            lateralFriction=SHELL_FRICTION,
            localInertiaDiagonal=(inertia_kg_m2 / 100,) * 3,
        )
        engine.call("setCollisionFilterGroupMask", robot, CASTERS, SHELL, FLOOR)
    engine.call(
        "changeDynamics",
        robot,
        -1,
        lateralFriction=SHELL_FRICTION,
        linearDamping=0,
        angularDamping=0,
        localInertiaDiagonal=(0.6 * inertia_kg_m2, 0.6 * inertia_kg_m2, inertia_kg_m2),
        maxJointVelocity=1000,
    )
    engine.call("setCollisionFilterGroupMask", robot, -1, SHELL, FLOOR | OBSTACLE)
    for wheel in WHEELS:
        engine.call(
            "changeDynamics",
            robot,
            wheel,
            lateralFriction=body.tyre_friction,
            localInertiaDiagonal=(wheel_kg_m2 / 10, wheel_kg_m2, wheel_kg_m2 / 10),
        )
        engine.call("setCollisionFilterGroupMask", robot, wheel, WHEEL, FLOOR)
    engine.paint(robot, (0.84, 0.37, 0, 1))
    return robot


def _hull(engine: Engine, body: Body, height_m: float) -> int:
    outline_m = {at_m * (1 - HULL_MARGIN_M / abs(at_m)): None for at_m in body.outline_m()}
    vertices_m = [(m.real, m.imag, z * height_m) for m in outline_m for z in (-0.5, 0.5)]
    hull: int = engine.call("createCollisionShape", engine.bullet.GEOM_MESH, vertices=vertices_m)
    return hull
