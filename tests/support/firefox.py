"""The system's Firefox, over WebDriver BiDi, which it speaks with no driver.

Playwright needs a build of its own. `Tab` has the few methods of its `Page` that tests use here.
"""

import base64
import json
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from websockets.sync.client import connect

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
# Pages are opened by their numeric address, so it needs no names, and so reaches nothing else.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
    "dom.ipc.processPrelaunch.enabled": False,
}
KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue007",
    "Control": "\ue009",
    "Escape": "\ue00c",
    "Space": " ",
    "End": "\ue010",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
}


@contextmanager
def firefox():
    with tempfile.TemporaryDirectory() as profile:
        lines = [f'user_pref("{name}", {json.dumps(v)});\n' for name, v in PREFERENCES.items()]
        Path(profile, "user.js").write_text("".join(lines))
        command = FIREFOX, "--headless", "--profile", profile, "--remote-debugging-port", "0"
        said = Path(profile, "said.txt")
        with said.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out) as process:
            try:
                while not (found := re.search(r"listening on (ws://\S+)\n", said.read_text())):
                    assert process.poll() is None, said.read_text()
                    time.sleep(0.05)
                with connect(f"{found[1]}/session", proxy=None, max_size=None) as socket:
                    yield Firefox(socket)
            finally:
                process.terminate()


class Firefox:
    def __init__(self, socket):
        self.socket, self.ids = socket, count()
        self.faults = []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(60)))["type"] == "event":
            if reply["params"]["level"] == "error":
                self.faults.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def new_page(self, viewport):
        tab = Tab(self, self.call("browsingContext.create", type="tab")["context"])
        tab.set_viewport_size(viewport)
        return tab


class Tab:
    def __init__(self, browser, context):
        self.browser, self.context = browser, context
        self.keyboard = self

    def call(self, method, **params):
        return self.browser.call(method, context=self.context, **params)

    def close(self):
        self.call("browsingContext.close")

    def goto(self, url):
        self.call("browsingContext.navigate", url=url, wait="complete")

    def reload(self):
        self.call("browsingContext.reload", wait="complete")

    def set_viewport_size(self, size):
        self.call("browsingContext.setViewport", viewport=size)

    def screenshot(self, path):
        data = self.call("browsingContext.captureScreenshot")["data"]
        Path(path).write_bytes(base64.b64decode(data))

    def evaluate(self, function, argument=None):
        reply = self.browser.call(
            "script.evaluate",
            expression=f"JSON.stringify(({function})({json.dumps(argument)}) ?? null)",
            target={"context": self.context},
            awaitPromise=False,
        )
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return json.loads(reply["result"]["value"])

    def press(self, chord):
        keys = [KEYS.get(key, key) for key in chord.split("+")]
        actions = [{"type": "keyDown", "value": key} for key in keys]
        actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self.call("input.performActions", actions=[{"type": "key", "id": "k", "actions": actions}])

    def type(self, text):
        for letter in text:
            self.press(letter)
