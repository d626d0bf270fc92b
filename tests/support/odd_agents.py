"""Agents that fail in each way that a user's can."""

import os
import signal
import time
from pathlib import Path

from emem_agent import Prompt
from emem_agent.actor import Plan
from emem_agent.baselines import NoMemory


class Quitter:
    def observe(self, step):
        pass

    def act(self, task):
        return "done"


class Heir(NoMemory):
    pass


class Raiser(Quitter):
    def act(self, task):
        return {}["mug"]


class Payer(Quitter):
    """Pays for two replies, then does as its option `then` says."""

    def __init__(self, context):
        self.context = context

    def act(self, task):
        for number in range(2):
            self.context.model.ask(Prompt("act", "", (f"{number}. {task.instruction}",)), Plan)
        if self.context.options["then"] == "hang":
            time.sleep(3600)
        if Path(self.context.options["then"]).exists():
            os.kill(os.getpid(), signal.SIGKILL)
        return "done"


class Swallower(Quitter):
    """Catches everything, as a bare `except:` does."""

    def __init__(self, context):
        self.model = context.model

    def act(self, task):
        try:
            return self.model.ask(Prompt("act", "", (str(task.steps_left),)), Plan).actions[0]
        except BaseException:
            return "done"


class Looker(Quitter):
    """Traces the corner pixel of the first frame."""

    def __init__(self, context):
        self.trace = context.trace

    def observe(self, step):
        if step.index == 0:
            self.trace("corner", pixel=step.image.getpixel((0, 0)))
