"""From raw readings to nearness, speed and pose, and from a command to motor duty."""

from foreflex_fw.portable import micropython, ptr32


@micropython.viper
def nearness(
    near: ptr32,
    held_mm: ptr32,
    each_near: ptr32,
    each_mm: ptr32,
    ages: ptr32,
    ranges_mm: ptr32,
    sectors: ptr32,
    n: int,
    reach_mm: int,
) -> int:
    """each_near = max(0, 1 - range / reach), held, like the range, until there is valid news.

    `near` and `held_mm` get the nearest in each of three sectors, and held_mm[3] that of all three.
    Returns the number of ticks since the quietest sensor last answered.
    """
    pad = 32 if int(1) << 31 > 0 else 0
    oldest = 0
    least_mm = 2000
    for sector in range(3):
        near[sector] = 0
        held_mm[sector] = least_mm
    for i in range(n):
        mm = ranges_mm[i] << pad >> pad
        age = ages[i] + 1 if mm == -1 else 0
        ages[i] = age
        if age > oldest:
            oldest = age
        if mm >= 0:
            each_mm[i] = mm
            each_near[i] = ((reach_mm - mm) << 14) // reach_mm if mm < reach_mm else 0
        mm = each_mm[i]
        sector = sectors[i]
        if sector < 3 and mm < held_mm[sector]:
            held_mm[sector] = mm
            near[sector] = each_near[i]
            if mm < least_mm:
                least_mm = mm
    held_mm[3] = least_mm
    return oldest


@micropython.viper
def travel(
    moved_um: ptr32, speeds: ptr32, last: ptr32, counts: ptr32, count_um: int, most: int, hz: int
):
    """Each wheel's travel in this tick and its speed in mm/s, from 16-bit encoder counts.

    `count_um` is Q8. A jump of over `most` counts is a glitch, and is cut to that.
    """
    for i in range(2):
        turned = ((counts[i] - last[i] + 32768) & 65535) - 32768
        last[i] = counts[i]
        if turned > most:
            turned = most
        elif turned < 0 - most:
            turned = 0 - most
        moved = (turned * count_um + 128) >> 8
        moved_um[i] = moved
        speeds[i] = (moved * hz + 500) // 1000


@micropython.viper
def reckon(pose: ptr32, driven_um: ptr32, moved_um: ptr32, sine: ptr32, urad_per_um: int):
    """Advance x and y (micrometres, to 1 km) and heading (microradians, within one turn).

    `driven_um` adds up the way forwards, to 10 m.
    `sine` has 256 entries a turn, and `urad_per_um` is Q8.
    """
    pad = 32 if int(1) << 31 > 0 else 0
    left = moved_um[0] << pad >> pad
    right = moved_um[1] << pad >> pad
    turned = ((right - left) * urad_per_um + 128) >> 8
    midway = (pose[2] + (turned >> 1) + 12272) // 24544
    pose[2] = (pose[2] + turned + 6283185) % 6283185
    forward = (left + right) >> 1
    driven = (driven_um[0] << pad >> pad) + forward
    if driven < 10000000 and driven > -10000000:
        driven_um[0] = driven
    for axis in range(2):
        along = sine[(midway + 64 - 64 * axis) & 255] << pad >> pad
        at = (pose[axis] << pad >> pad) + ((forward * along + 8192) >> 14)
        if at < 1000000000 and at > -1000000000:
            pose[axis] = at


@micropython.viper
def split(targets: ptr32, command: ptr32, half_track: int, top: int):
    """Wheel speeds (mm/s) for a command of mm/s and mrad/s; `half_track` is Q16 metres.

    Where a wheel would pass `top`, forward speed gives way to turning.
    """
    pad = 32 if int(1) << 31 > 0 else 0
    forward = command[0] << pad >> pad
    swing = ((command[1] << pad >> pad) * half_track + 32768) >> 16
    if swing > top:
        swing = top
    elif swing < 0 - top:
        swing = 0 - top
    room = top - swing if swing > 0 else top + swing
    if forward > room:
        forward = room
    elif forward < 0 - room:
        forward = 0 - room
    targets[0] = forward - swing
    targets[1] = forward + swing


@micropython.viper
def regulate(
    duty: ptr32,
    targets: ptr32,
    speeds: ptr32,
    expected: ptr32,
    integral: ptr32,
    stalled: ptr32,
    opposed: ptr32,
    mv_per_speed: ptr32,
    dead_band_mv: ptr32,
    follow: int,
    kp: int,
    ki: int,
    battery_mv: int,
) -> int:
    """Feed-forward plus PI for both wheels. Returns the ticks that a wheel has been stalled.

    The error is taken against `expected`, what a sound motor would be doing by now, so a
    change of target winds nothing up. `expected`, `integral` and all gains are Q8.
    `opposed` counts up while a wheel turns against both that and its duty. While it turns with its
    duty it counts down, as far as -opposed[2].
    """
    pad = 32 if int(1) << 31 > 0 else 0
    longest = 0
    for i in range(2):
        target = targets[i] << pad >> pad
        speed = speeds[i] << pad >> pad
        model = expected[i] << pad >> pad
        error = ((model + 128) >> 8) - speed
        expected[i] = model + ((((target << 8) - model) * follow) >> 8)
        summed = (integral[i] << pad >> pad) + error * ki
        push = target + ((error * kp + summed) >> 8)
        mv = (push * mv_per_speed[i]) >> 8
        flat_out = 1
        mv += dead_band_mv[i] if push > 0 else 0 - dead_band_mv[i]
        if target == 0:
            duty[i] = flat_out = 0
        elif mv >= battery_mv:
            duty[i] = 16384
        elif mv <= 0 - battery_mv:
            duty[i] = -16384
        else:
            duty[i] = (mv << 14) // battery_mv
            integral[i] = summed
            flat_out = 0
        # A slow target says nothing either way, so the count then stands, unless at full duty.
        if target > 40 or target < -40:
            stalled[i] = stalled[i] + 1 if 4 * speed * target < target * target else 0
        elif flat_out and speed < 20 and speed > -20:
            stalled[i] = stalled[i] + 1
        if speed * push > 0 and (opposed[i] << pad >> pad) + opposed[2] > 0:
            opposed[i] = (opposed[i] << pad >> pad) - 1
        elif speed * push < 0 and speed * (model >> 8) < 0 and speed * speed > 1600:
            opposed[i] = (opposed[i] << pad >> pad) + 1
        if stalled[i] > longest:
            longest = stalled[i]
    return longest


@micropython.viper
def blocked(
    state: ptr32, targets: ptr32, integral: ptr32, range_mm: int, touch_mm: int, hz: int
) -> int:
    """The ticks for which the robot has seemed to push on something, with its wheels slipping.

    Either `range_mm` is under `touch_mm`, or both wheels need far more drive than usual: as much
    as would make them 0.07 m/s faster. `state` holds the count, the usual `integral`, and for how
    many ticks that has been learned.
    """
    pad = 32 if int(1) << 31 > 0 else 0
    pushing = 1 if range_mm < touch_mm else 0
    if targets[0] << pad >> pad > 40 and targets[1] << pad >> pad > 40:
        left = integral[0] << pad >> pad
        right = integral[1] << pad >> pad
        usual = state[1] << pad >> pad
        extra = (left if left < right else right) - usual
        if state[2] < hz:  # the first second shows what these motors need on this floor
            state[2] = state[2] + 1
            state[1] = usual + extra
        elif extra > 0:
            state[1] = usual + extra // (8 * hz)  # so a carpet becomes usual in the end
            if extra > 17920:
                pushing = 1
        else:  # a deep dip is left over from backing or braking, and counts for little
            state[1] = usual + (extra if extra > -5120 else -5120) // (2 * hz)
    state[0] = state[0] + 1 if pushing else 0
    return state[0]
