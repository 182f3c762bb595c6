"""All of a simulated robot's sensors, with the failures that an arena's changes bring."""

from msgspec.structs import replace

from foreflex_base.errors import ForeflexError, unknown
from foreflex_sim.arenas.arena import Arena, Change
from foreflex_sim.modelling.own import blaming, guarded, require_loaded
from foreflex_sim.modelling.part import Reading
from foreflex_sim.modelling.sensor import Scene
from foreflex_sim.profile import Profile


class Sensing:
    def __init__(self, profile: Profile, scene: Scene, noise: bool) -> None:
        require_loaded(profile.part)
        self.profile = profile
        self.parts = parts = [part for part in profile.part if part.readings()]
        if not noise:
            parts = [replace(part, **dict.fromkeys(part.noises, 0)) for part in parts]
        with blaming(parts):
            self.sensors = [part.sensor(scene) for part in parts]
        self.readers = [
            guarded(part, sensor) if part.model else sensor.read
            for part, sensor in zip(parts, self.sensors, strict=True)
        ]
        self.names = [reading.name for reading in profile.readings()]
        made = [reading.name for part in parts for reading in part.readings()]
        self.places = {name: place for place, name in enumerate(made)}
        self.stuck: dict[str, int] = {}  # failed sensors, by the names of their readings
        self._wire({})

    def read(self) -> list[int]:
        readings: list[int] = []
        for read in self.readers:
            readings += read()
        for name in self.stuck:
            readings[self.places[name]] = self.stuck[name]
        return [readings[place] for place in self.order] if self.order else readings

    def place(self) -> None:
        with blaming(self.parts):
            for sensor in self.sensors:
                sensor.place()

    def change(self, change: Change) -> None:
        with blaming(self.parts):
            for sensor in self.sensors:
                sensor.change(change)
        sensors = _by_sensor(self.profile)
        if change.blind:
            self.stuck[sensors[change.blind].name] = sensors[change.blind].nothing
        if change.silent and (no_news := sensors[change.silent].no_news) is not None:
            self.stuck[sensors[change.silent].name] = no_news
        if change.range_order:
            ranges = [reading.name for reading in self.profile.readings("ranges")]
            self._wire({ranges[at]: ranges[heard] for at, heard in enumerate(change.range_order)})

    def mend(self) -> None:
        self.stuck.clear()
        self._wire({})
        with blaming(self.parts):
            for sensor in self.sensors:
                sensor.mend()

    def _wire(self, heard: dict[str, str]) -> None:
        order = [self.places[heard.get(name, name)] for name in self.names]
        self.order = order if order != sorted(order) else None


def check_changes(arena: Arena, profile: Profile) -> None:
    """Refuse now a change that does not fit this robot."""
    sensors = _by_sensor(profile)
    answering = [name for name, reading in sensors.items() if reading.no_news is not None]
    inputs = list(range(len(profile.readings("ranges"))))
    for number, change in enumerate(arena.change, 1):
        place = f"arena: change #{number}"
        for key, known in ("blind", list(sensors)), ("silent", answering):
            if (name := getattr(change, key)) is not None and name not in known:
                cause = unknown("value", name, known) if known else "no sensor can be; remove it"
                raise ForeflexError(f"{place} {key}: {cause}")
        if change.range_order is not None and sorted(change.range_order) != inputs:
            raise ForeflexError(
                f"{place} range_order: robot {profile.name!r} has {len(inputs)} range sensors; "
                f"give {inputs} in any order"
            )
        if change.swap_receivers and not profile.readings("beacon"):
            raise ForeflexError(
                f"{place}: robot {profile.name!r} has no receivers; remove the swap"
            )


def _by_sensor(profile: Profile) -> dict[str, Reading]:
    """An arena names a sensor as its signal, less the unit."""
    return {r.name.removesuffix(f"_{r.unit.lower()}"): r for r in profile.readings()}
