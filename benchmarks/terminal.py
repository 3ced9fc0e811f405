"""A program in a pseudo-terminal: send keys, and time what it writes back."""

import os
import pty
import re
import select
import subprocess
import termios
from contextlib import suppress
from time import perf_counter

# Colours, and moves of the cursor, which can fall in the middle of a word.
ESCAPES = re.compile(rb"\x1b\[[0-9;]*[mH]")


class Terminal:
    def __init__(self, *command, size=(80, 24), **environment):
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, size[::-1])
        sizes = {"COLUMNS": str(size[0]), "LINES": str(size[1])}
        environment = os.environ | {"TERM": "xterm-256color"} | sizes | environment
        self._sent, self._seen = perf_counter(), b""
        self.process = subprocess.Popen(
            command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
        )
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.hang_up()

    def hang_up(self):
        ours, self._ours = self._ours, -1
        os.close(ours)

    @property
    def echoes(self):
        """Whether typing shows, as it does at a shell and not in a full-screen program."""
        return bool(termios.tcgetattr(self._ours)[3] & termios.ECHO)

    def _read(self, seconds):
        if select.select([self._ours], [], [], seconds)[0]:
            self._seen = self._seen[-200_000:] + os.read(self._ours, 65536)

    @property
    def text(self):
        """What has been written since the last keys."""
        return ESCAPES.sub(b"", self._seen).decode(errors="replace")

    def send(self, keys):
        self._sent, self._seen = perf_counter(), b""
        os.write(self._ours, keys.encode())
        return self

    def wait_for(self, pattern):
        """The seconds from the last keys, or from the start, until the pattern is written."""
        while not re.search(pattern, self.text):
            if perf_counter() > self._sent + 120:
                raise TimeoutError(f"never saw {pattern!r} in:\n{self.text[-3000:]}")
            self._read(1)
        return perf_counter() - self._sent

    def rest(self, seconds):
        until = perf_counter() + seconds
        while (left := until - perf_counter()) > 0:
            self._read(left)
