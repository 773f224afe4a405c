"""Runs `serve` on a project, and prints the time from each save until a page that shows it has been fetched.

Each time is a pair: the processor's, and the clock's, which includes the wait until the save is noticed.
It knows only what the command prints and serves, so it does for the first release too.
"""

import _thread
import io
import json
import os
import random
import signal
import socket
import sys
import threading
import time
import traceback
from pathlib import Path
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

from rulewright import cli

PATIENCE = 300  # seconds


class Listener(io.StringIO):
    def __init__(self):
        super().__init__()
        self.builds = threading.Semaphore(0)

    def write(self, text):
        if "up to date" in text:
            self.builds.release()
        return len(text)


def wait_until_idle():
    """It is also long enough for the server to start watching, and for the file's time to move on."""
    while True:
        started = time.process_time()
        time.sleep(1 + random.random() / 2)  # so that a save falls anywhere between two looks at the files
        if time.process_time() - started < 0.1:
            return


def save_each(file, built, saves, listener, port):
    """`built` is the project's site, for the names of its files."""

    def fetch(page):
        paths = [page]
        if page == "*":
            files = (it for it in built.rglob("[!.]*") if it.is_file())
            paths = [it.relative_to(built).as_posix() for it in files]
        browser = build_opener(ProxyHandler({}))
        return b"".join(browser.open(f"http://127.0.0.1:{port}/{quote(it)}").read() for it in paths)

    seconds = []
    try:
        assert listener.builds.acquire(timeout=PATIENCE)
        for old, new, page, words in saves:
            wait_until_idle()
            assert words.encode() not in fetch(page)  # the author has it open
            started, by_the_clock = time.process_time(), time.monotonic()
            draft = built.with_name("draft")  # or the server might see the file half written, and build twice
            draft.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
            draft.replace(file)
            assert listener.builds.acquire(timeout=PATIENCE)
            assert words.encode() in fetch(page), f"{page} lacks {words}"
            seconds.append((time.process_time() - started, time.monotonic() - by_the_clock))
        print(json.dumps(seconds), file=sys.__stdout__, flush=True)
    except Exception:
        traceback.print_exc()
        os._exit(1)  # as `serve` takes an interruption for a good end
    finally:
        _thread.interrupt_main()


def main(rules, file, built, saves):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    sys.argv[1:], sys.stdout = ["serve", "--rules", rules, "--port", str(port)], Listener()
    arguments = Path(file), Path(built), json.loads(saves), sys.stdout, port
    threading.Thread(target=save_each, args=arguments, daemon=True).start()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
    cli.main()


if __name__ == "__main__":
    main(*sys.argv[1:])
