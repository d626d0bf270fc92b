"""A worker process: jobs come in on standard input, reports go out on standard output. Each job has a thread."""

import os
import pickle
import sys
import threading
import traceback
from collections.abc import Callable

from emem_agent import InputError
from emem_bench.executor.jobs import Done, Failed, Job, Report, Sent
from scene_builder.errors import SceneInputError


def work(job: Job, report: Callable[[Report], None]) -> None:
    try:
        report(Done(job.key, job.run(lambda payload: report(Sent(job.key, payload)))))
    except (InputError, SceneInputError) as error:
        report(Failed(job.key, "refused", str(error)))
    except BaseException:
        report(Failed(job.key, "raised", traceback.format_exc()))


def main() -> None:
    # Agents print and may read. Neither may touch the pipes.
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    writing = threading.Lock()

    def report(message: Report) -> None:
        content = pickle.dumps(message)
        with writing:
            try:
                outbox.write(content)
                outbox.flush()
            except OSError:
                os._exit(0)

    try:
        sys.path[:] = pickle.load(inbox)
        while True:
            threading.Thread(target=work, args=(pickle.load(inbox), report), daemon=True).start()
    except EOFError:
        os._exit(0)  # The driver has finished or died. Nobody is left to keep a result.


if __name__ == "__main__":
    main()
