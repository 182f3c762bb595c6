"""The journal's share of each tick."""

from foreflex_fw.portable import micropython, ptr32


@micropython.viper
def notice(path_um: ptr32, moved_um: ptr32, bumpers: ptr32, mode: ptr32, last_mode: ptr32) -> int:
    """Add both wheels' travel to the path. Returns 0 unless touching, or in a new mode."""
    pad = 32 if int(1) << 31 > 0 else 0
    ahead = (moved_um[0] << pad >> pad) + (moved_um[1] << pad >> pad)
    path_um[0] = path_um[0] + (ahead if ahead > 0 else 0 - ahead)
    return bumpers[0] | bumpers[1] | (mode[0] ^ last_mode[0])
