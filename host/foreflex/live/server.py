"""The page's server. It has a thread of its own, so no browser can hold up the heartbeat."""

import asyncio
import logging
import queue
import socket
import threading
import webbrowser
from collections import defaultdict, deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from foreflex_base.arrays import Floats

STATIC = Path(__file__).with_name("static")
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'"
BACKLOG_S = 125  # of ticks, for a page that opens late; the longest plot shows two minutes
UNREAD_BYTES = 8_000_000  # a page this far behind the backlog is cut off, and connects afresh
REQUEST_BYTES = 10_000
_QUIET = logging.Logger("foreflex.live", logging.CRITICAL)

Page = ServerConnection


@dataclass
class Memory:
    """What a page that opens late is told of one robot."""

    latest: dict[Hashable, str] = field(default_factory=dict)
    ticks: deque[tuple[float, bytes]] = field(default_factory=deque)  # each with its last time
    tick_bytes: int = 0

    def add_ticks(self, time_s: float, data: bytes) -> None:
        self.ticks.append((time_s, data))
        self.tick_bytes += len(data)
        while not time_s - BACKLOG_S <= self.ticks[0][0] <= time_s:
            self.tick_bytes -= len(self.ticks.popleft()[1])


class PageServer:
    """Serves this computer's own page alone. What pages ask for waits in `requests`."""

    def __init__(self) -> None:
        self.requests: queue.SimpleQueue[tuple[Page, str | bytes]] = queue.SimpleQueue()
        self.listener = socket.create_server(("127.0.0.1", 0))
        port = self.listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}/"
        self.hosts = f"127.0.0.1:{port}", f"localhost:{port}"
        self.pages: set[Page] = set()
        self.memories: defaultdict[int, Memory] = defaultdict(Memory)
        self.loop = asyncio.new_event_loop()
        self.closing = asyncio.Event()
        self.thread = threading.Thread(
            target=self.loop.run_until_complete, args=(self._serve(),), daemon=True
        )
        self.thread.start()

    def open_browser(self) -> None:
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()

    def send(self, kind: str, of: int = 0, **fields: Any) -> None:
        """To every page, `of` that robot. A later page gets the last of each kind and `slot`."""
        key = kind, fields.get("slot")
        self.loop.call_soon_threadsafe(self._publish, of, key, _text(kind, of, fields))

    def send_ticks(self, robot: int, rows: Floats) -> None:
        """As doubles: the robot's number, then the rows. Each row begins with its time."""
        data = np.append(robot, rows).astype("<f8").tobytes()
        self.loop.call_soon_threadsafe(self._publish_ticks, robot, float(rows[-1, 0]), data)

    def reply(self, page: Page, kind: str, **fields: Any) -> None:
        """To the one page that asked."""
        self.loop.call_soon_threadsafe(broadcast, [page], _text(kind, 0, fields))

    def forget(self, robot: int) -> None:
        """Tell later pages nothing of what this robot has done so far."""
        self.loop.call_soon_threadsafe(self.memories.pop, robot, None)

    def close(self) -> None:
        self.loop.call_soon_threadsafe(self.closing.set)
        self.thread.join()
        self.loop.close()

    async def _serve(self) -> None:
        async with serve(
            self._talk,
            sock=self.listener,
            process_request=self._answer,
            origins=[f"http://{host}" for host in self.hosts],  # type: ignore[misc]
            compression=None,
            max_size=REQUEST_BYTES,
            open_timeout=1,  # closing waits for a browser's spare, silent connections
            close_timeout=0.5,
            logger=_QUIET,
        ):
            await self.closing.wait()

    def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        # Another Host means that a foreign site has pointed its own name at this computer.
        if request.headers.get_all("Host") not in [[host] for host in self.hosts]:
            return connection.respond(HTTPStatus.FORBIDDEN, f"Open {self.url}\n")
        origins = request.headers.get_all("Origin")
        if origins and origins != [f"http://{request.headers['Host']}"]:
            return connection.respond(HTTPStatus.FORBIDDEN, f"Open {self.url}\n")
        name = request.path.partition("?")[0].removeprefix("/") or "index.html"
        if name == "socket":
            return None
        file = {path.name: path for path in STATIC.iterdir()}.get(name)
        if file is None:
            return connection.respond(HTTPStatus.NOT_FOUND, "No such page\n")
        response = connection.respond(HTTPStatus.OK, file.read_text("utf-8"))
        del response.headers["Content-Type"]
        response.headers["Content-Type"] = f"{TYPES[file.suffix]}; charset=utf-8"
        response.headers["Content-Security-Policy"] = POLICY
        response.headers["Cache-Control"] = "no-store"
        return response

    async def _talk(self, page: ServerConnection) -> None:
        for memory in self.memories.values():
            for text in memory.latest.values():
                broadcast([page], text)
            for _, data in memory.ticks:
                broadcast([page], data)
        self.pages.add(page)
        try:
            async for request in page:
                self.requests.put((page, request))
        except ConnectionClosed:
            pass
        finally:
            self.pages.remove(page)

    def _publish(self, robot: int, key: Hashable, text: str) -> None:
        self.memories[robot].latest[key] = text
        self._broadcast(text)

    def _publish_ticks(self, robot: int, time_s: float, data: bytes) -> None:
        self.memories[robot].add_ticks(time_s, data)
        self._broadcast(data)

    def _broadcast(self, message: str | bytes) -> None:
        most_bytes = UNREAD_BYTES + sum(memory.tick_bytes for memory in self.memories.values())
        for page in self.pages:
            if page.transport.get_write_buffer_size() > most_bytes:
                page.transport.abort()
        broadcast(self.pages, message)


def _text(kind: str, robot: int, fields: dict[str, Any]) -> str:
    message = {"kind": kind, "of": robot, **fields}
    return orjson.dumps(message, np.ndarray.tolist, orjson.OPT_NON_STR_KEYS).decode()
