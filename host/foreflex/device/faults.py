"""The faults that the self-test can name, each with its cure."""

_FLASH = "in the profile and flash again"
# By the fault's name without its side, which `{side}` stands for.
CURES = {
    "low battery": "switch the robot on, and charge or replace the cells",
    "battery misread": f"check the divider's resistors, or correct battery_divider {_FLASH}",
    "range dead": "check its power, SDA, SCL and XSHUT wires, then switch the robot off and on",
    "range blocked": "peel the film off its lens, and see that no part of the robot is before it",
    "range blind": "peel the film off its lens, and aim it outwards and level",
    "ranges swapped": f"put the XSHUT wires in order, or reorder range_xshut {_FLASH}",
    "bumper dead": "check that the bumper closes its switch, and the wires to its pin and ground",
    "bumper stuck": "free the bumper, and wire its switch by COM and NO, with no short to ground",
    "bumper reversed": "move the switch's wire from its NC terminal to NO",
    "bumpers swapped": f"swap their signal wires, or the two pins of bumpers {_FLASH}",
    "button dead": "check the wires to its pin and to ground",
    "button stuck": "free it, or wire it by two legs that only a press joins",
    "light dead": f"check which way round it is, or correct led and led_kind {_FLASH}",
    "beacon unheard": "power the dock, run `foreflex flash --dock` on it, and check its LEDs",
    "receiver dead": "check its three wires, and that nothing covers it",
    "receivers swapped": f"swap their signal wires, or the two pins of beacon {_FLASH}",
    "receivers alike": "turn them further apart, and keep a screen between them",
    "dock sensor dead": f"check its wires and the pad, or lower floor_dark_v {_FLASH}",
    "dock sensor stuck": f"bring it within 3 mm of a pale floor, or raise floor_dark_v {_FLASH}",
    "motors dead": "switch the robot on, and check the driver's supply and enable wires",
    "motor dead": "see that the wheel is free, and check the wires from pins to driver to motor",
    "motor reversed": f"swap its two wires, or the two pins of motor_{{side}} {_FLASH}",
    "motors swapped": f"swap their plugs, or motor_left and motor_right {_FLASH}",
    "motor uneven": "see that nothing rubs and no tyre slips, and that the encoder's disc is tight",
    "encoder dead": "check its power and both signal wires, and that its disc is on the shaft",
    "encoder reversed": f"swap its A and B wires, or the two pins of encoder_{{side}} {_FLASH}",
    "encoders swapped": f"swap their wires, or encoder_left and encoder_right {_FLASH}",
    **dict.fromkeys(
        ("motor or encoder dead", "motor or encoder reversed", "motors or encoders swapped"),
        "run `foreflex selftest` without --yes, and watch the wheels to tell which",
    ),
}


def cure_for(fault: str) -> str:
    side, _, rest = fault.partition(" ")
    return CURES[rest if side in ("left", "centre", "right") else fault].format(side=side)
