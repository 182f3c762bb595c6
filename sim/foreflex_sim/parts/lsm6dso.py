"""An LSM6DSO gyro and accelerometer, lying flat and face up."""

import cmath
import math
import struct
from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from foreflex_fw.core.board import MOTION_NO_NEWS
from foreflex_sim.modelling import (
    Circuit,
    Pads,
    Pair,
    Part,
    Pin,
    Reading,
    Scene,
    Sensor,
    Step,
    Tester,
)
from foreflex_sim.modelling.part import i2c_pins
from foreflex_sim.modelling.selftest import REFLASH

GYRO, AHEAD, LEFT = "gyro_rad_s", "accel_ahead_m_s2", "accel_left_m_s2"
G_MM_S2 = 9807
MOST_MM_S2 = 8 * G_MM_S2
TILTED_M_S2 = 2.5  # a slope of 15 degrees
TILT = Step(
    "tilt", "Lift the robot's front, to a slope of 45 degrees, and press Enter", {AHEAD: 6900}
)

_WHO_AM_I, _CTRL1_XL, _CTRL2_G, _CTRL3_C, _OUT = 0x0F, 0x10, 0x11, 0x12, 0x22
_MG = 0.061, 0.488, 0.122, 0.244  # for one count, by the bits FS_XL
_MDPS = 8.75, 17.5, 35, 70  # likewise, by FS_G


class Lsm6dso(Part, frozen=True, kw_only=True):
    i2c: Pair | None = None  # SDA, SCL
    address: Literal[0x6A, 0x6B] = 0x6B
    x_axis_deg: Literal[0, 90, 180, -90] = 0  # where the chip's x axis points, left of ahead
    ahead_m: Annotated[float, Meta(ge=-0.25, le=0.25)] = 0.0  # of the axle
    gyro_noise_rad_s: Annotated[float, Meta(ge=0, le=1)] = 0.02  # also its largest bias
    noise_m_s2: Annotated[float, Meta(ge=0, le=5)] = 0.3  # mostly the motors' shaking
    bias_m_s2: Annotated[float, Meta(ge=0, le=2)] = 0.2  # at most

    gives = "gyro", "acceleration"
    noises = varies = "gyro_noise_rad_s", "noise_m_s2", "bias_m_s2"
    test_order = 25
    cures = {
        "imu dead": "check its power, SDA, SCL and address, then switch the robot off and on",
        "imu turned": f"see which way its x axis points, and correct x_axis_deg {REFLASH}",
    }

    def readings(self) -> list[Reading]:
        return [
            Reading(name, sense, 1000, unit, help, no_news=MOTION_NO_NEWS)
            for name, sense, unit, help in (
                (GYRO, "gyro", "rad/s", "Turn rate by the gyro, to the left"),
                (AHEAD, "acceleration", "m/s2", "Acceleration, forwards"),
                (LEFT, "acceleration", "m/s2", "Acceleration, to the left"),
            )
        ]

    def sensor(self, scene: Scene) -> Sensor:
        return _Motion(scene, self)

    def pins(self) -> list[Pin]:
        return i2c_pins(self.i2c)

    def circuit(self, pads: Pads, faults: set[str]) -> Circuit:
        return _Registers(pads, faults, self)

    def faults(self) -> list[str]:
        return ["imu dead", "imu turned"]

    def selftest(self, test: Tester) -> None:
        if (test.at_rest[GYRO] == MOTION_NO_NEWS / 1000).all():
            test.note("imu", ["imu dead"])
            test.keep_still()
        elif seen := test.after(TILT):
            ahead, left = (float(np.median(seen[name])) for name in (AHEAD, LEFT))
            if math.hypot(ahead, left) < TILTED_M_S2:
                test.note("imu", ["imu dead"])
            else:
                test.note("imu", ["imu turned"] * (ahead < abs(left)))
        else:
            test.note("imu", [], "it answers; its axes were not checked")


class _Motion(Sensor):
    """Means over a tick, much as the chip's filter gives. The bus brings them a tick later."""

    def __init__(self, scene: Scene, part: Lsm6dso) -> None:
        super().__init__(scene, part)
        spread = scene.rng.uniform
        self.gyro_bias_rad_s = part.gyro_noise_rad_s * spread(-1, 1)
        self.bias_m_s2 = part.bias_m_s2 * complex(spread(-1, 1), spread(-1, 1))
        self.place()

    def place(self) -> None:
        self.last: tuple[float, complex, float] | None = None
        self.velocity_m_s = self.felt_m_s2 = 0j
        self.turn_rad_s = 0.0

    def read(self) -> tuple[int, int, int]:
        scene, part, gauss = self.scene, self.part, self.scene.rng.gauss
        x_m, y_m, heading_rad = scene.pose
        ahead = cmath.rect(1, heading_rad)
        at_m = complex(x_m, y_m) + part.ahead_m * ahead
        felt_m_s2 = self.felt_m_s2 + self.bias_m_s2
        turn_rad_s = self.turn_rad_s + self.gyro_bias_rad_s
        if self.last and (step_s := scene.now_s - self.last[0]) > 0:
            velocity_m_s = (at_m - self.last[1]) / step_s
            self.felt_m_s2 = (velocity_m_s - self.velocity_m_s) / step_s / ahead
            self.velocity_m_s = velocity_m_s
            self.turn_rad_s = math.remainder(heading_rad - self.last[2], math.tau) / step_s
        self.last = scene.now_s, at_m, heading_rad
        return (
            round(1000 * (turn_rad_s + gauss(0, part.gyro_noise_rad_s))),
            _within_scale(felt_m_s2.real + gauss(0, part.noise_m_s2)),
            _within_scale(felt_m_s2.imag + gauss(0, part.noise_m_s2)),
        )


def _within_scale(m_s2: float) -> int:
    return min(max(round(1000 * m_s2), -MOST_MM_S2), MOST_MM_S2)


class _Registers(Circuit):
    """As ST's data sheet has them. Each half gives zeros until it is given a data rate."""

    def __init__(self, pads: Pads, faults: set[str], part: Lsm6dso) -> None:
        super().__init__(pads, faults, part)
        assert part.i2c
        pads.i2c_devices.setdefault(part.i2c[0], []).append(self)
        self.readings: Mapping[str, int] = dict.fromkeys((GYRO, AHEAD, LEFT), 0)
        self.power_off()

    def power_off(self) -> None:
        self.registers, self.pointer = bytearray(0x80), 0
        self.registers[_WHO_AM_I], self.registers[_CTRL3_C] = 0x6C, 0x04

    def show(self, readings: Mapping[str, int], step_s: float) -> None:
        self.readings = readings

    def answers(self, address: int) -> bool:
        return address == self.part.address and "imu dead" not in self.faults

    def write(self, data: bytes) -> None:
        if data:
            self.pointer = data[0]
            self.registers[self.pointer : self.pointer + len(data) - 1] = data[1:]
        if self.registers[_CTRL3_C] & 1:  # a software reset
            self.power_off()

    def read(self, size: int) -> bytes:
        registers, readings = self.registers, self.readings
        turned_deg = self.part.x_axis_deg + 90 * ("imu turned" in self.faults)
        felt = complex(readings[AHEAD], readings[LEFT]) * cmath.rect(1, -math.radians(turned_deg))
        gyro, accelerometer = registers[_CTRL2_G], registers[_CTRL1_XL]
        per_mrad_s = bool(gyro >> 4) * math.degrees(1) / _MDPS[gyro >> 2 & 3]
        per_mm_s2 = bool(accelerometer >> 4) * 1000 / G_MM_S2 / _MG[accelerometer >> 2 & 3]
        counts = [0, 0, readings[GYRO] * per_mrad_s]
        counts += [each * per_mm_s2 for each in (felt.real, felt.imag, G_MM_S2)]
        struct.pack_into(
            "<6h", registers, _OUT, *(min(max(round(c), -32768), 32767) for c in counts)
        )
        return bytes(registers[self.pointer : self.pointer + size])
