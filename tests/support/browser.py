"""Headless Chromium, driven over the DevTools pipe. It opens files, and can resolve no host."""

import base64
import json
import os
import subprocess
from itertools import count

FLAGS = (
    *("--headless", "--remote-debugging-pipe", "--disable-gpu", "--hide-scrollbars"),
    *("--no-first-run", "--disable-background-networking", "--disable-component-update"),
    *("--disable-sync", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"),
)


class Browser:
    def __init__(self, binary, home):
        flags = [*FLAGS, f"--user-data-dir={home}/profile"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")  # it does not start as root otherwise
        self._process = subprocess.Popen(
            # Chromium reads commands from descriptor 3 and answers on 4.
            ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", binary, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={"HOME": str(home), "PATH": os.defpath, "LANG": "C.UTF-8"},
        )
        self._numbers, self._unread, self._session, self._events = count(1), b"", {}, []
        tab = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", **tab, flatten=True)
        for domain in ("Page", "Network", "Log"):
            self._call(f"{domain}.enable")

    def open(self, path, *, scheme="light", width=1120):
        self._resize(width, 800)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self._call("Emulation.setEmulatedMedia", features=features)
        self._events.clear()
        self._call("Page.navigate", url=path.as_uri())
        while not self._seen("Page.loadEventFired"):
            self._receive()

    def evaluate(self, script):
        reply = self._call("Runtime.evaluate", expression=script, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.map(each => each.textContent)")

    def requests(self):
        return [each["request"]["url"] for each in self._seen("Network.requestWillBeSent")]

    def complaints(self):
        """Such as that the page's own policy blocked something."""
        return [each["entry"]["text"] for each in self._seen("Log.entryAdded")]

    def screenshot(self, *, scale=1):
        """The whole page, as PNG."""
        size = self.evaluate("[innerWidth, document.documentElement.offsetHeight]")
        self._resize(*size, scale)
        return base64.b64decode(self._call("Page.captureScreenshot")["data"])

    def close(self):
        self._process.communicate(timeout=60)  # it quits when the pipe closes

    def _resize(self, width, height, scale=1):
        metrics = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
        self._call("Emulation.setDeviceMetricsOverride", **metrics)

    def _seen(self, method):
        return [each["params"] for each in self._events if each.get("method") == method]

    def _call(self, method, **params):
        message = {"id": next(self._numbers), "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (reply := self._receive()).get("id") != message["id"]:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            data = self._process.stdout.read1(2**20)
            assert data, "Chromium quit"
            self._unread += data
        message, _, self._unread = self._unread.partition(b"\0")
        self._events.append(json.loads(message))
        return self._events[-1]
