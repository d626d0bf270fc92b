"""Steps as text, and as the `Record`s that any memory takes."""

from dataclasses import replace

from emem_agent.contracts import Record, Step

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")  # In any locale.


def heading(step: Step) -> str:
    """When and where a step was.

    >>> from datetime import datetime
    >>> heading(Step(3, "den", "goto sofa", time=datetime(2025, 3, 4, 8, 15)))
    'Step 3, Tuesday 2025-03-04 08:15, den'
    """
    when = f"{DAYS[step.time.weekday()]} {step.time:%Y-%m-%d %H:%M}, " if step.time else ""
    return f"Step {step.index}, {when}{step.room}"


def describe(step: Step, *, captions: bool = True) -> str:
    """A step on one line.

    >>> describe(Step(3, "kitchen", "open kitchen fridge", ok=False, feedback="It is stuck."))
    'Step 3, kitchen: open kitchen fridge (failed). It is stuck.'
    """
    at = f", at {step.place}" if step.time and step.place and step.action != f"goto {step.place}" else ""
    parts = [f"{heading(step)}{at}: {step.action}{'' if step.ok else ' (failed)'}.", step.feedback]
    if step.speech:
        parts.append(f'{step.speaker or "A resident"} says: "{step.speech}"')
    if captions and step.seen:
        parts.append(f"Seen: {'; '.join(map(str, step.seen))}.")
    return " ".join(" ".join(parts).split())


def by_support(step: Step) -> str:
    """A caption with a line for each receptacle, as a note has it. Small models copy far better than they sort.

    >>> from emem_agent import Seen
    >>> mug, pen = Seen("mug", "mug", None, "on", "desk"), Seen("pen", "pen", None, "held")
    >>> print(by_support(Step(0, "study", "goto desk", seen=(Seen("desk", "desk"), mug, pen))))
    Seen: desk.
    Seen on desk: mug.
    Held: pen.
    """
    lines: dict[str, list[str]] = {"Seen": []}
    for thing in step.seen:
        rests = thing.support and thing.relation in ("on", "in")
        heading = f"Seen {thing.relation} {thing.support}" if rests else "Held" if thing.relation == "held" else "Seen"
        lines.setdefault(heading, []).append(str(replace(thing, relation=None, support=None)))
    return "\n".join(" ".join(f"{heading}: {', '.join(names)}.".split()) for heading, names in lines.items() if names)


def as_record(step: Step, session: str = "") -> Record:
    return Record(str(step.index), describe(step), step.time, session, step.speaker, step)


class Recorder:
    """Turns a history's steps, given in order, into records. A session is one stay in a room."""

    def __init__(self) -> None:
        self._room: str | None = None
        self._stays = 0

    def record(self, step: Step) -> Record:
        if step.room != self._room:
            self._room = step.room
            self._stays += 1
        return as_record(step, f"{self._stays}-{step.room}")
