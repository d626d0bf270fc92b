"""Jobs that workers can import, and that misbehave by their key's first word."""

import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from emem_agent import InputError
from emem_bench.jobs.contract import Sign


def wait_for(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.02)
    return value


def is_gone(pid):
    """Dead, though perhaps not yet reaped."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False).stdout
    return state.strip()[:1] in ("", "Z")


@dataclass(frozen=True)
class Trial:
    """Each start leaves a line in the file of its key."""

    key: str
    folder: Path

    def run(self, send):
        with (self.folder / self.key).open("a") as file:
            print(os.getpid(), file=file)
        first = len((self.folder / self.key).read_text().split()) == 1
        return getattr(self, self.key.split("-")[0])(send, first)

    def pid(self, send, first):
        return os.getpid()

    def gpu(self, send, first):
        return os.environ.get("CUDA_VISIBLE_DEVICES", "")

    def chatter(self, send, first):
        print("noise")
        os.write(1, b"more noise")
        send("kept")
        return sys.stdin.read()

    def meet(self, send, first):
        wait_for(lambda: len(list(self.folder.glob("meet-*"))) == 6)
        return os.getpid()

    def refuse(self, send, first):
        raise InputError("--option: wrong")

    def exit(self, send, first):
        sys.exit(3)

    def unpicklable(self, send, first):
        return lambda: None

    def crash(self, send, first):
        os.kill(os.getpid(), signal.SIGKILL)

    def stumble(self, send, first):
        send("paid")
        return self.crash(send, first) if first else "up again"

    def forked(self, send, first):
        if os.fork() == 0:
            time.sleep(3600)
        self.crash(send, first)

    def hang(self, send, first):
        send(None)
        time.sleep(3600)

    def freeze(self, send, first):
        """Holds the interpreter, once its neighbour is under way."""
        wait_for(lambda: list(self.folder.glob("neighbour*")))
        time.sleep(0.2)
        send(None)
        re.match(r"(a+)+$", "a" * 200 + "b")

    def neighbour(self, send, first):
        """Is never done at its first start."""
        while first:
            send(None)
            time.sleep(0.02)
        return "second start"

    def call(self, send, first):
        """At its first start it is silent, waiting on a reply, until the file `answer` appears."""
        if first:
            send(Sign.WAITING)
            wait_for((self.folder / "answer").exists)
            send("reply")
        return "second start" if not first else "first start"

    def spend(self, send, first):
        """Pays for a reply, then leaves a file in place of a second call."""
        send("reply")
        send(Sign.WAITING)
        (self.folder / "second call").touch()

    def spawn(self, send, first):
        """Starts a child, as a simulator is, then holds the interpreter."""
        send((os.getpid(), subprocess.Popen(["sleep", "3600"]).pid))
        re.match(r"(a+)+$", "a" * 200 + "b")
