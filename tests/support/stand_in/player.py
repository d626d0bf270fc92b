"""A stand-in for the Unity executable. It speaks the FIFO protocol of ai2thor 5.0.0, and imports nothing of ours.

It is written from AI2-THOR's source and recorded traces, so it shows how the back end copes with those
behaviours, and nothing about Unity itself. In the folder STAND_IN_FOLDER it appends its process id to `pids` and each
request to `requests.jsonl`, and takes its mischief from `mischief.json`:

    start: what each start in turn does, "hang", "die" or "work"
    crash, hang: an action at which it does that, the first `times` times
    refuse: actions that fail
    ignore: actions that claim success and do nothing
    forget_disabled: whether a disabled object leaves the metadata, as in older builds
    objects: a folder of real object metadata, to load rooms from
"""

import fcntl
import json
import os
import signal
import struct
import sys
import time
from contextlib import suppress
from pathlib import Path

import msgpack

from stand_in.camera import photograph
from stand_in.world import Refusal, World

FOLDER = Path(os.environ["STAND_IN_FOLDER"])
HEADER = struct.Struct("!BI")
METADATA, RGB, DEPTH, INSTANCES, END = 1, 4, 5, 9, 255


def note(name, line):
    """Appends a line, and gives the file."""
    with (FOLDER / name).open("a") as file:
        print(line, file=file)
    return FOLDER / name


def count(name, line):
    return len(note(name, line).read_text().splitlines())


def mischief():
    return json.loads((FOLDER / "mischief.json").read_text())


def reply(pipe, world, size, request, ok=True, message="", code=None, returned=None):
    outcome = {"lastActionSuccess": ok, "errorMessage": message, "errorCode": code, "actionReturn": returned}
    agent = (
        world.metadata() | outcome | {"lastAction": request.get("action"), "screenWidth": size, "screenHeight": size}
    )
    images = {}
    if request.get("renderImage", True):
        images[RGB], instances, depth, agent["colors"] = photograph(world, size)
        images |= {INSTANCES: instances} if world.segmenting else {}
        images |= {DEPTH: depth} if depth else {}
    message = {"agents": [agent], "thirdPartyCameras": [], "activeAgentId": 0, "sequenceId": request["sequenceId"]}
    for kind, body in {METADATA: msgpack.dumps(message), **images, END: b""}.items():
        pipe.write(HEADER.pack(kind, len(body)) + body)
    pipe.flush()


def carry_out(world, request):
    action, plan = request["action"], mischief()
    world.lists_disabled = not plan.get("forget_disabled")
    if action in (plan.get("crash"), plan.get("hang")) and count("faults", action) <= plan.get("times", 1):
        os.kill(os.getpid(), signal.SIGKILL) if action == plan.get("crash") else time.sleep(600)
    arguments = {key: value for key, value in request.items() if key not in ("action", "sequenceId", "renderImage")}
    try:
        if action in plan.get("refuse", ()):
            raise Refusal("It could not be done at (1.0, 0.9, -2.5).\n trace: at PhysicsRemoteFPSAgentController")
        return {} if action in plan.get("ignore", ()) else {"returned": getattr(world, action)(**arguments)}
    except Refusal as refusal:
        return {"ok": False, "message": str(refusal)}
    except (AttributeError, TypeError) as error:
        return {"ok": False, "message": f"{action}: {error}", "code": "InvalidArgument"}


def main():
    note("arguments", json.dumps(sys.argv[1:]))
    starts, turn = mischief().get("start", []), count("pids", os.getpid()) - 1
    if turn < len(starts) and starts[turn] != "work":
        time.sleep(600) if starts[turn] == "hang" else sys.exit(3)
    size, world = int(sys.argv[sys.argv.index("-screen-width") + 1]), World(mischief().get("objects"))
    with Path(os.environ["AI2THOR_FIFO_SERVER_PIPE_PATH"]).open("wb") as outbox:
        with suppress(AttributeError, OSError):  # The client copies all that it has read for each piece that arrives.
            fcntl.fcntl(outbox, fcntl.F_SETPIPE_SZ, 1 << 20)
        reply(outbox, world, size, {"sequenceId": 0})
        with Path(os.environ["AI2THOR_FIFO_CLIENT_PIPE_PATH"]).open("rb") as inbox:
            while header := inbox.read(HEADER.size):
                if body := inbox.read(HEADER.unpack(header)[1]):
                    note("requests.jsonl", body.decode())
                    request = json.loads(body)
                    reply(outbox, world, size, request, **carry_out(world, request))
    time.sleep(600)  # It does not end merely because its client has.


if __name__ == "__main__":
    main()
