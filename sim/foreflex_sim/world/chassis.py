"""The robot as a PyBullet body: a disc on two wheels and two casters."""

from foreflex_sim.vehicle import Vehicle
from foreflex_sim.world.bullet import FLOOR, OBSTACLE, SHELL, WHEEL, Engine

WHEELS = (0, 1)  # their links: left, then right
SHELL_FRICTION = 0.01  # the casters are part of the shell
UPRIGHT = (0, 0, 0, 1)


def add_chassis(
    engine: Engine, vehicle: Vehicle, wheel_radii_m: tuple[float, float], wheel_kg_m2: float
) -> int:
    bullet, body = engine.bullet, vehicle.body
    axle_m = max(wheel_radii_m)
    caster_m = axle_m / 3
    # The casters stand a hair clear of the floor, so the wheels carry the weight.
    caster_z_m = caster_m - axle_m * 0.98
    shell = engine.call(
        "createCollisionShapeArray",
        [bullet.GEOM_CYLINDER, bullet.GEOM_SPHERE, bullet.GEOM_SPHERE],
        radii=[body.radius_m, caster_m, caster_m],
        lengths=[axle_m, 0, 0],
        collisionFramePositions=[
            (0, 0, 0),
            (0.95 * body.radius_m - caster_m, 0, caster_z_m),
            (caster_m - 0.95 * body.radius_m, 0, caster_z_m),
        ],
    )
    wheel_kg = body.mass_kg / 40
    robot: int = engine.call(
        "createMultiBody",
        body.mass_kg - 2 * wheel_kg,
        shell,
        linkMasses=[wheel_kg] * 2,
        linkCollisionShapeIndices=[
            engine.call("createCollisionShape", bullet.GEOM_SPHERE, radius=radius_m)
            for radius_m in wheel_radii_m
        ],
        linkVisualShapeIndices=[-1] * 2,
        linkPositions=[
            (0, side * body.track_m / 2, radius_m - axle_m)
            for side, radius_m in zip((1, -1), wheel_radii_m, strict=True)
        ],
        linkOrientations=[UPRIGHT] * 2,
        linkInertialFramePositions=[(0, 0, 0)] * 2,
        linkInertialFrameOrientations=[UPRIGHT] * 2,
        linkParentIndices=[0] * 2,
        linkJointTypes=[bullet.JOINT_REVOLUTE] * 2,
        linkJointAxis=[(0, 1, 0)] * 2,
    )
    disc = body.mass_kg * body.radius_m**2 / 2
    engine.call(
        "changeDynamics",
        robot,
        -1,
        lateralFriction=SHELL_FRICTION,
        linearDamping=0,
        angularDamping=0,
        localInertiaDiagonal=(0.6 * disc, 0.6 * disc, disc),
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
