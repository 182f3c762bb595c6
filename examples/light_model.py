"""Light sensors on analogue pins: the model, which stands for them on the computer."""

import math

from foreflex_sim.modelling import Circuit, Part, Reading, Sensor, Step

SIDES = ("left", "right")
HEIGHT_M = 0.05


class Model(Part, frozen=True):
    light: tuple[int, int] | None = None  # GPIOs, left and right
    bearing_deg: float = 45  # to either side
    noise: float = 0.005

    seeks = "lamp"
    noises = varies = ("noise",)
    cures = {"eye dead": "check its wires, and that nothing covers it"}

    def readings(self):
        return [Reading(f"light_{side}", "light", 1000, help="0 dark, 1 bright") for side in SIDES]

    def pins(self):
        return self.pins_of("light", SIDES, "analogue")

    def sensor(self, scene):
        return Eyes(scene, self)

    def circuit(self, pads, faults):
        return Outputs(pads, faults, self)

    def faults(self):
        return [f"{side} eye dead" for side in SIDES]

    def selftest(self, test):
        faults = []
        for side in SIDES:
            name, prompt = f"light_{side}", f"Shine a torch into the {side} eye and press Enter"
            if not (seen := test.after(Step(f"{side} eye", prompt, {name: 900}))):
                return test.skip("eyes")
            if seen[name].mean() < test.at_rest[name].mean() + 0.1:
                faults.append(f"{side} eye dead")
        test.note("eyes", faults)


class Eyes(Sensor):
    """In the simulator. Light fades with distance and to the side, and obstacles cast shadows."""

    def read(self):
        scene, part = self.scene, self.part
        x_m, y_m, heading_rad = scene.pose
        levels = [scene.rng.gauss(0, part.noise) for _ in SIDES]
        for lamp in scene.arena.lamp:
            if scene.world.in_sight((x_m, y_m, HEIGHT_M), (*lamp.at_m, HEIGHT_M)):
                dx_m, dy_m = lamp.at_m[0] - x_m, lamp.at_m[1] - y_m
                strength = lamp.brightness / (1 + dx_m**2 + dy_m**2)
                for at, own_deg in enumerate((part.bearing_deg, -part.bearing_deg)):
                    off_rad = math.atan2(dy_m, dx_m) - heading_rad - math.radians(own_deg)
                    levels[at] += strength * (1 + math.cos(off_rad)) / 2
        return [round(1000 * min(max(level, 0), 1)) for level in levels]


class Outputs(Circuit):
    """On the pins, where the real driver reads them."""

    def show(self, readings, step_s):
        for at, side in enumerate(SIDES):
            volts = 3.3 * (readings[f"light_{side}"] + 0.5) / 1000
            self.pads.volts[self.part.light[at]] = self.through("eye", at, volts)
