"""Real servers on loopback."""

import http.client
import json
import os
import re
import subprocess
import threading
import time
from contextlib import closing
from pathlib import Path

import knight

ROOT = Path(__file__).resolve().parents[2]
KNIGHT = str(Path(os.environ.get("KNIGHT_BIN", ROOT / "target/release/knight")).resolve())
# Only turns a hang into a failure; nothing should come near it.
PATIENCE = 400


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return result


class Process:
    """A background program whose output is collected in `log`."""

    def __init__(self, *command, **options):
        self.log = []
        self._process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
        )
        self.pid = self._process.pid
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with self._process.stdout as lines:
            for line in lines:
                self.log.append(line)

    def wait_for_log(self, text):
        """The first line that contains `text`."""

        def found():
            running = self._reader.is_alive()
            line = next((line for line in self.log if text in line), None)
            assert line or running, "".join(self.log)
            return line

        return wait_until(found, repr(text))

    def send_signal(self, number):
        self._process.send_signal(number)

    def wait(self):
        return self._process.wait(PATIENCE)

    def stop(self):
        self._process.terminate()
        return self.wait()

    def kill(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        self.kill()


class Server(Process):
    def __init__(self, *flags, address="127.0.0.1:0", metrics=None):
        flags = [*flags, f"--listen={address}", "--log-format=json"]
        super().__init__(
            KNIGHT, "serve", *flags, *([f"--metrics-listen={metrics}"] if metrics else [])
        )
        self.address = json.loads(self.wait_for_log('"message":"listening"'))["address"]
        if metrics:
            self.metrics = re.search("http://(.*)/metrics", self.wait_for_log("metrics at"))[1]

    def info(self):
        with knight.Client(self.address) as client:
            return client.info()

    def get(self, path):
        """The HTTP status and the text of a page on the metrics port."""
        with closing(http.client.HTTPConnection(self.metrics)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def open_streams(self):
        return int(re.search(r"^knight_open_streams (\d+)", self.get("/metrics")[1], re.M)[1])
