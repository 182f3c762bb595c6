"""A design put together: its printed parts, its bought parts and the room they need."""

import math
from dataclasses import dataclass, field

from build123d import Cone, Part, Plane, Pos, Rot, mirror

from hardware.plans import bumper, frame, kits, mounts
from hardware.plans.kits import Size
from hardware.plans.layout import (
    CHASSIS_TOP_MM,
    CHASSIS_Z_MM,
    HOOK_AND_LOOP_MM,
    STANDOFF_MM,
    TAPE_MM,
    Layout,
)
from hardware.plans.shapes import UPRIGHT, block, box, rod, rods


@dataclass
class Assembly:
    """Solids are listed by kind, in place."""

    prints: dict[str, Part]  # one of each printed kind, the way up that it prints
    printed: dict[str, list[Part]]
    bought: dict[str, list[Part]]
    keep_clear: dict[str, list[Part]] = field(default_factory=dict)


def robot(layout: Layout) -> Assembly:
    plates = {
        "chassis": frame.chassis(layout),
        "deck": frame.deck(layout),
        "lid": frame.lid(layout),
    }
    half, skid = bumper.bumper(layout), frame.skid()
    range_mount, beacon_mount = mounts.range_mount(), mounts.beacon_mount(layout)
    return Assembly(
        prints={
            **plates,
            "bumper": half,
            "skid": Rot(X=180) * skid,
            "range-mount": range_mount,
            "beacon-mount": beacon_mount,
        },
        printed={
            **{name: [plate] for name, plate in plates.items()},
            "bumper": [half, bumper.turned_over(half)],
            "skid": [Pos(*at) * skid for at in layout.skids],
            "range-mount": [place * range_mount for place in mounts.range_places(layout)],
            "beacon-mount": [mounts.beacon_place(layout) * beacon_mount],
        },
        bought=_drive(layout) | _boards(layout) | _sensors(layout),
        keep_clear=_keep_clear(layout),
    )


def _drive(layout: Layout) -> dict[str, list[Part]]:
    kit, z = layout.kit, layout.motor_z_mm
    y = layout.motor_face_y_mm - kit.motor.y / 2
    if kit.motor_upright:
        encoder = block(0, y, z + kit.motor.z, kit.encoder)
    else:
        encoder = block(0, y - (kit.motor.y + kit.encoder.y) / 2, z - 1.5, kit.encoder)
    tyre = rod((0, 0), 2 * layout.axle_z_mm, (-kit.wheel_width_mm / 2, kit.wheel_width_mm / 2))
    back = kits.SWITCH_FACE_MM - kits.SWITCH.x - kits.SWITCH_TERMINAL_MM
    switch = box(
        (back, kits.SWITCH_FACE_MM),
        (-kits.SWITCH.y / 2, kits.SWITCH.y / 2),
        (CHASSIS_TOP_MM, CHASSIS_TOP_MM + kits.SWITCH.z),
    )
    left = {
        "motor": block(0, y, z, kit.motor) + encoder,
        "wheel": Pos(0, layout.wheel_y_mm, layout.axle_z_mm) * Rot(X=90) * tyre,
        "bumper switch": bumper.switch_place(layout) * switch,
    }
    return {name: [part, mirror(part, Plane.XZ)] for name, part in left.items()}


def _boards(layout: Layout) -> dict[str, list[Part]]:
    kit = layout.kit
    levels = ((kit.chassis_boards, CHASSIS_TOP_MM), (kit.lid_boards, layout.lid_top_mm))
    controller_z = layout.lid_top_mm + STANDOFF_MM
    screw_heads = [
        *rods(layout.skids, 4, (CHASSIS_TOP_MM, CHASSIS_TOP_MM + 1.6)),
        *rods(layout.deck_posts, 4, (layout.deck_top_mm, layout.deck_top_mm + 1.6)),
        *rods(layout.lid_posts, 4, (layout.lid_top_mm, layout.lid_top_mm + 1.6)),
    ]
    return {
        "battery": [
            block(layout.battery_x_mm, 0, layout.deck_top_mm + HOOK_AND_LOOP_MM, kit.battery)
        ],
        "controller": [block(layout.controller_x_mm, 0, controller_z, kit.controller)],
        "screw": screw_heads,
        **{
            name: [block(x, y, z + TAPE_MM, size)]
            for boards, z in levels
            for name, (x, y, size) in boards.items()
        },
    }


def _sensors(layout: Layout) -> dict[str, list[Part]]:
    board = mounts.RANGE_BOARD_PLACE * block(kits.RANGE_BOARD.x / 2, 0, 0, kits.RANGE_BOARD)
    receiver = block(kits.RECEIVER.x / 2, 0, 0, kits.RECEIVER)
    on_lid = mounts.beacon_place(layout)
    return {
        "range sensor": [place * board for place in mounts.range_places(layout)],
        "receiver": [on_lid * place * receiver for place in mounts.receiver_places(layout)],
        "floor sensor": [block(0, 0, CHASSIS_Z_MM - kits.FLOOR_BOARD.z, kits.FLOOR_BOARD)],
    }


def _keep_clear(layout: Layout) -> dict[str, list[Part]]:
    kit, reach = layout.kit, layout.radius_mm
    spread = reach * math.tan(math.radians(max(layout.mounts("ranges", "cone_deg"), default=0) / 2))
    lens = mounts.RANGE_BOARD_PLACE * Pos(kits.RANGE_BOARD.x, 0, kits.RANGE_BOARD.z / 2)
    cone = lens * Rot(Y=90) * Cone(2, 2 + spread, reach, align=UPRIGHT)
    usb_x = layout.controller_x_mm - kit.controller.x / 2 - 16  # the socket stands 1 mm proud
    way_out = Size(reach, kit.battery.y, kit.battery.z + 3)
    way_out_x = layout.battery_x_mm - (kit.battery.x + reach) / 2
    return {
        "range sensor's view": [place * cone for place in mounts.range_places(layout)],
        "USB plug": [block(usb_x, 0, layout.lid_top_mm + STANDOFF_MM - 2, Size(30, 12, 8))],
        "battery's way out": [block(way_out_x, 0, layout.deck_top_mm + HOOK_AND_LOOP_MM, way_out)],
    }
