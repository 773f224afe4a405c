"""`rulewright serve` in a process of its own."""

import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

PATIENCE = 600  # seconds


class Server:
    def __init__(self, output):
        self._output = output
        self.url = next(word for word in self.said().split() if word.startswith("http://127"))

    def said(self):
        """Waits for all that it prints about the next save."""
        text = ""
        for line in self._output:
            text += line
            if "http://127" in line:
                break
        return text

    def fetch(self, path):
        """None if it is not found."""
        try:
            with build_opener(ProxyHandler({})).open(self.url + quote(path)) as response:
                return response.read()
        except HTTPError as failure:
            with failure:
                assert failure.code == 404
            return None


@contextmanager
def running_serve(folder, start=("-m", "rulewright")):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, *start, "serve", "--port", str(port)]
    process = subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8", env=os.environ | {"PYTHONUTF8": "1"}
    )
    deadline = threading.Timer(PATIENCE, process.terminate)  # or `said` could wait for ever
    deadline.start()
    try:
        yield Server(process.stdout)
    finally:
        deadline.cancel()
        process.terminate()
        process.communicate()
