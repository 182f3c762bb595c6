"""The dock: a foot outside the arena, and an arm that holds a ring of LEDs over the pad.

The origin is the middle of the pad, and the foot lies towards +x.
"""

from build123d import Part, Pos, Rot

from foreflex_sim.arenas.arena import PAD_RADIUS_M
from hardware.plans.assembly import Assembly
from hardware.plans.kits import KITS, Size
from hardware.plans.layout import (
    BEACON_CLEARANCE_MM,
    FIT_MM,
    PIN_MM,
    PLATE_MM,
    STANDOFF_MM,
    TAPE_MM,
    both_sides,
)
from hardware.plans.shapes import block, box, level_hole, posts, rod, rods

PAD_RADIUS_MM = 1000 * PAD_RADIUS_M
STAMP = f"foreflex dock pad={PAD_RADIUS_MM:g} clearance={BEACON_CLEARANCE_MM:g}"
WALL_X_MM = (PAD_RADIUS_MM + 30, PAD_RADIUS_MM + 50)
WALL_HEIGHT_MM = 150.0
BEAM_MM = 10.0
SOCKET_MM = BEAM_MM + 2 * (FIT_MM + PLATE_MM)
MAST_X_MM = WALL_X_MM[1] + SOCKET_MM / 2 + 1
HEAD_RADIUS_MM = 23.0
HEAD_Z_MM = (BEACON_CLEARANCE_MM, BEACON_CLEARANCE_MM + 14)
LED_PLACES = [Rot(Z=45 * index) * Pos(Z=BEACON_CLEARANCE_MM + 7) for index in range(8)]
PICO = KITS["pico"]
PICO_X_MM = MAST_X_MM + 24
TRAY_X_MM = (MAST_X_MM + 42, MAST_X_MM + 102)
FOOT_Y_MM = (-40.0, 40.0)


def dock() -> Assembly:
    foot, gantry, head = _foot(), _gantry(), _head()
    led = Pos(HEAD_RADIUS_MM - 3) * Rot(Y=90) * rod((0, 0), 5, (0, 8.7))
    pico = Size(PICO.controller.y, PICO.controller.x, PICO.controller.z)
    return Assembly(
        prints={"foot": foot, "gantry": Rot(X=90) * gantry, "head": head},
        printed={"foot": [foot], "gantry": [gantry], "head": [head]},
        bought={
            "LED": [place * led for place in LED_PLACES],
            "controller": [block(PICO_X_MM, 0, PLATE_MM + STANDOFF_MM, pico)],
            "stripboard": [block(MAST_X_MM + 1, -25, PLATE_MM + TAPE_MM, Size(18, 26, 10))],
            "ballast": [block(sum(TRAY_X_MM) / 2, 0, PLATE_MM, Size(50, 60, 10))],
            "pad": [rod((0, 0), 2 * PAD_RADIUS_MM, (0, 0.1))],
            "arena wall": [box(WALL_X_MM, (-110, 110), (0, WALL_HEIGHT_MM))],
        },
    )


def _socket(x_mm: float, z: tuple[float, float]) -> Part:
    bore = BEAM_MM + 2 * FIT_MM
    outside = block(x_mm, 0, z[0], Size(SOCKET_MM, SOCKET_MM, z[1] - z[0]))
    return outside - block(x_mm, 0, z[0], Size(bore, bore, z[1] - z[0]))


def _foot() -> Part:
    pitch_y, pitch_x = PICO.controller_holes_mm
    holes = both_sides(*((PICO_X_MM + side * pitch_x / 2, pitch_y / 2) for side in (1, -1)))
    plate = box((MAST_X_MM - SOCKET_MM / 2, TRAY_X_MM[1]), FOOT_Y_MM, (0, PLATE_MM))
    inside_x, inside_y = ((low + 2, high - 2) for low, high in (TRAY_X_MM, FOOT_Y_MM))
    tray = box(TRAY_X_MM, FOOT_Y_MM, (0, 20)) - box(inside_x, inside_y, (0, 20))
    plate += [tray, _socket(MAST_X_MM, (PLATE_MM, 30))]
    plate += posts(holes, PIN_MM, (PLATE_MM, PLATE_MM + STANDOFF_MM))
    return plate - rods(both_sides((sum(TRAY_X_MM) / 2, 25)), 4.2, (0, PLATE_MM))


def _gantry() -> Part:
    half, arm_z = BEAM_MM / 2, WALL_HEIGHT_MM + 5
    across = (-half, half)
    mast = box((MAST_X_MM - half, MAST_X_MM + half), across, (PLATE_MM, arm_z))
    arm = box((-half, MAST_X_MM + half), across, (arm_z, arm_z + BEAM_MM))
    return mast + arm + box(across, across, (HEAD_Z_MM[0] + PLATE_MM, arm_z))


def _head() -> Part:
    floor_z = HEAD_Z_MM[0] + PLATE_MM
    cup = rod((0, 0), 2 * HEAD_RADIUS_MM, HEAD_Z_MM)
    cup -= rod((0, 0), 2 * (HEAD_RADIUS_MM - 3), (floor_z, HEAD_Z_MM[1]))
    hole = level_hole(5 + FIT_MM, (HEAD_RADIUS_MM - 5, HEAD_RADIUS_MM + 1))
    return cup - [place * hole for place in LED_PLACES] + _socket(0, (floor_z, HEAD_Z_MM[1]))
