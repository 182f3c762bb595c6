"""Bodies that differ from their profile, as real ones do."""

import random

from msgspec.structs import replace

from foreflex_sim.profile import Profile


def varied(profile: Profile, seed: int, share: float) -> Profile:
    """Motors, sensor noise and delays, each off by up to `share`. The firmware is not told."""
    rng = random.Random(f"body {seed}")

    def off(value: float) -> float:
        return value * (1 + rng.uniform(-share, share))

    motor = profile.motor
    return replace(
        profile,
        motor=replace(
            motor,
            free_speed_rpm=off(motor.free_speed_rpm),
            stall_torque_nm=off(motor.stall_torque_nm),
            lag_s=off(motor.lag_s),
        ),
        part=tuple(
            replace(part, **{key: off(getattr(part, key)) for key in part.varies})
            for part in profile.part
        ),
        settings=dict(profile.firmware_defaults()),
    )
