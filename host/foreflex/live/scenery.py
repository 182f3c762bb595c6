"""What the page needs to draw a robot and its world from above."""

import cmath
import math
from typing import Any

import msgspec
import numpy as np

from foreflex.records.setup import Setup
from foreflex_sim import vehicle
from foreflex_sim.arenas.arena import PAD_RADIUS_M
from foreflex_sim.arenas.tape import Strip, strips
from foreflex_sim.body import Body
from foreflex_sim.profile import load_profile
from foreflex_sim.sensing import Sensing


def world_of(body: Body) -> dict[str, Any]:
    """As it stands now."""
    return {
        "arena": msgspec.to_builtins(msgspec.structs.replace(body.layout, change=())),
        "strips": [_strip(strip) for line in body.layout.line for strip in strips(line)],
        "pad_radius_m": PAD_RADIUS_M,
        "pose": body.world.attitude()[0],
        "heard": _heard(body.sensing),
    }


def shape_of(setup: Setup) -> dict[str, object]:
    body = msgspec.convert((setup.profile or load_profile("pico").document())["body"], vehicle.Body)

    def cone(name: str, mount: dict[str, float]) -> dict[str, object]:
        rim_rad = math.radians(mount.get("rim_deg", mount.get("bearing_deg", 0)))
        at_m = cmath.rect(body.rim_m(rim_rad), rim_rad)
        return {"name": name, "at_m": (at_m.real, at_m.imag), **mount}

    return {
        "radius_m": body.radius_m,
        "front_m": body.front_m,
        "outline_m": [(at_m.real, at_m.imag) for at_m in body.outline_m()],
        "cones": [cone(signal.name, signal.mount) for signal in setup.readings("ranges")],
        "spots": [signal.mount for signal in setup.readings("floor")],
        "bumpers": [signal.name for signal in setup.readings("contact")],
    }


def _strip(strip: Strip) -> dict[str, object]:
    points_m = np.column_stack((strip.places.real, strip.places.imag))
    return {"points_m": points_m, "width_m": strip.width_m, "darkness": strip.darkness}


def _heard(sensing: Sensing) -> dict[str, str]:
    """With crossed wires: for each reading, the sensor that it comes from."""
    sensors = list(sensing.places)
    return {sensing.names[at]: sensors[place] for at, place in enumerate(sensing.order or ())}
