"""What a page can ask for. It names no file, and only a laboratory takes a request to start."""

from contextlib import suppress
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta

from foreflex.live.server import Page, PageServer
from foreflex_base.settings import Value
from foreflex_sim.arenas.arena import Coordinate


class Request(msgspec.Struct):
    stop: bool = False
    set: dict[str, Value] = {}
    weights: bool = False  # fetch them now
    speed: Annotated[float, Meta(ge=0.1, le=32)] | None = None  # of a simulator in here
    axes: tuple[str, str] | None = None  # of the policy's map


class Edit(msgspec.Struct):
    """With no `number` a thing is added, and if it `becomes` nothing it is removed."""

    thing: str  # as an arena file names its tables
    number: Annotated[int, Meta(ge=0)] | None = None
    becomes: dict[str, Any] | None = None


class Placing(msgspec.Struct):
    robot: Annotated[int, Meta(ge=0)]
    pose: tuple[Coordinate, Coordinate, Annotated[float, Meta(ge=-100, le=100)]]


class LabRequest(Request):
    do: Literal["start", "pause", "step", "restart", "again", "forget", "save"] | None = None
    choose: dict[str, str] = {}
    edit: Edit | None = None
    place: Placing | None = None
    cross: str | None = None  # the wires of this sense, or uncross them


Asked = TypeVar("Asked", bound=Request)


def waiting(server: PageServer, kind: type[Asked]) -> list[tuple[Page, Asked]]:
    """What pages have asked since the last call. Of a slider's values, only the last is kept."""
    asked = []
    while not server.requests.empty():
        page, text = server.requests.get()
        with suppress(msgspec.DecodeError):
            asked.append((page, msgspec.json.decode(text, type=kind)))
    later: set[str] = set()
    for _, request in reversed(asked):
        request.set = {name: value for name, value in request.set.items() if name not in later}
        later |= request.set.keys()
    return asked
