"""What the tests of running share: a scripted model, and a run folder in a form that can be compared."""

import json
import shutil
import subprocess
import sys
import zlib
from functools import cache

from emem_eval.scoring.run import Run
from model_server import schema_of, text_of


def wander(request):
    """Never a valid action, so that every episode takes all its steps; and a different one for each prompt."""
    if "actions" in (schema_of(request) or {}).get("properties", {}):
        return {"actions": [f"goto nowhere {zlib.crc32(text_of(request).encode())}"]}
    return None


def calls(server):
    """The requests of episodes, without those of the preflight."""
    return [request for request in server.requests if schema_of(request)]


def outcome(folder):
    """All that a run stores but its timings."""
    run, summary = Run(folder), json.loads((folder / "summary.json").read_text())
    del summary["usage"]["seconds"]
    results = {name: result.model_dump(exclude={"usage": {"seconds"}}) for name, result in run.results().items()}
    return {"summary": summary, "results": results, "traces": {name: run.trace(name) for name in results}}


def command(*arguments):
    return [sys.executable, "-m", "emem_bench", *map(str, arguments)]


@cache
def namespace(kind, setup):
    """The start of a command that runs in a Linux namespace of its own after `setup`, or () if none can be made."""
    for flags in (kind, f"--map-root-user {kind}") if shutil.which("unshare") else ():
        prefix = ("unshare", *flags.split(), "sh", "-c", f'{setup} && exec "$@"', "sh")
        if subprocess.run([*prefix, "true"], capture_output=True, check=False).returncode == 0:
            return prefix
    return ()
