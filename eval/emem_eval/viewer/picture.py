"""An episode, or one thread of a life, as a picture: the frames that decide a task, and what agents made of it."""

import textwrap
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import cast

from PIL import Image, ImageDraw, ImageFont

from emem_agent import Step
from emem_bench.env.opening import open_environment, reenact
from emem_bench.suites.life.episode import Life
from emem_bench.suites.standard.episode import StandardEpisode
from emem_eval.scoring.results import Result
from scene_builder.backends.contract import Backend, LifelikeSimulation
from scene_builder.world.home import called

_TILE, _MARGIN, _CAPTION, _HEADING, _COLUMNS = 300, 16, 66, 34, 5
_WIDTH = _COLUMNS * (_TILE + _MARGIN) + _MARGIN
_LINE, _TIMELINE = 20, 120
_INK, _FAINT, _PAPER = "#1d2330", "#5d6675", "#fafaf7"
_CLUE, _GOOD, _BAD = "#d9860b", "#1c8547", "#c3312c"


@dataclass(frozen=True)
class _Tile:
    """`border` is a colour. Each of `boxes` is a label, a box in the frame and a colour."""

    step: Step
    border: str | None = None
    boxes: Sequence[tuple[str, Sequence[int], str]] = ()


def draw_episode(episode: StandardEpisode, backend: Backend, result: Result, agent: str) -> Image.Image:
    environment = open_environment(episode, backend, "vision")
    history = list(environment.history())
    clues = {steps[0] for steps in episode.key.evidence}
    others = [n for n in range(len(history) // 10, len(history), max(1, len(history) // 5)) if n not in clues]
    shown = [_Tile(history[n], _CLUE if n in clues else None) for n in sorted([*clues, *others][:_COLUMNS])]
    moves = [_Tile(reenact(environment, move), _BAD if move.memory_error else None) for move in result.moves]
    rows = [
        (f"History: {len(history)} steps, of which {len(shown)} are shown. Clues are framed.", shown),
        (f"Task, {episode.gap} steps after the clue: {episode.history.instruction}", moves[:_COLUMNS]),
        *([("", moves[_COLUMNS:])] if moves[_COLUMNS:] else []),
    ]
    row_height = _HEADING + _TILE + _CAPTION
    page = Image.new("RGB", (_WIDTH, len(rows) * row_height + 2 * _HEADING), _PAPER)
    for n, (heading, tiles) in enumerate(rows):
        _row(page, _MARGIN + n * row_height, heading, tiles)
    verdict = "success" if result.success else "a memory error" if result.memory_error else "no success"
    outcome = f"Outcome for {agent} on {episode.id}: {verdict} (ending: {result.ending}, after {len(moves)} steps)"
    _write(page, _MARGIN, page.height - _HEADING - 8, outcome, _GOOD if result.success else _BAD, 21)
    return page


def task_to_draw(life: Life) -> int:
    """The task whose thread makes the best picture: a hard one, with a clue to see, words to read and a long gap."""

    def merit(number: int) -> tuple[int, ...]:
        own = life.key.rehearsals[number]
        spoken = any(life.history.steps[step].speech for step, _ in own.sightings)
        return bool(own.sightings), own.hard, spoken, len(own.evidence) < _COLUMNS, life.tasks[number].gap

    return max(range(len(life.tasks)), key=merit)


def draw_thread(life: Life, number: int, backend: Backend, results: Mapping[str, Result]) -> Image.Image:
    """`results` has each agent's result for that task. The first agent's moves are drawn."""
    own, task, simulation = life.key.rehearsals[number], life.tasks[number], backend.load(life.home)
    environment = open_environment(life, backend, "vision", simulation=simulation, keep_frames=True)
    items = {name for name in (*own.start.spots, own.start.held) if name}

    def tile(
        step: Step, marked: set[str], colour: str, others: Container[str] = (), border: str | None = None
    ) -> _Tile:
        extents = cast(LifelikeSimulation, simulation).extents(environment.state)
        names = sorted(name for name in extents if name in marked or name in others)
        return _Tile(step, border, [(called(n), extents[n].box, colour if n in marked else _FAINT) for n in names])

    deciding = {step for fact in own.evidence for step in fact}
    spoken = [step for step in own.thread if life.history.steps[step].speech]
    wanted = [*(fact[0] for fact in own.evidence), *spoken, *(step for step, _ in own.sightings[::-1]), *own.thread]
    chosen, clues = list(dict.fromkeys(wanted))[:_COLUMNS], {thing for _, thing in own.sightings}
    history = [
        tile(step, clues, _CLUE, items, _CLUE) if position in deciding else tile(step, items, _FAINT)
        for position, step in enumerate(step for _ in range(number + 1) for step in environment.history())
        if position in chosen
    ]
    (player, played), right = next(iter(results.items())), {own.goal.subject} if own.goal else set()
    moves = [_Tile(replace(environment.task().now, action="the task begins"))]
    moves += [tile(reenact(environment, move), right, _GOOD) for move in played.moves]

    row_height = _HEADING + _TILE + 5 * _LINE + _MARGIN
    top = 2 * _HEADING + _TIMELINE
    page = Image.new("RGB", (_WIDTH, top + 2 * row_height + _HEADING * (1 + (len(results) + 1) // 2) - _LINE), _PAPER)
    whole = f"{len(life.history.steps)} steps and {len(life.tasks)} tasks"
    _write(page, _MARGIN, _MARGIN, f"A life of {whole}, and the story behind one task ({task.family})", _INK, 26)
    _timeline(page, 2 * _HEADING, life, number)
    _row(page, top, "What the robot saw and heard. Deciding steps are orange. Boxes are drawn for the reader.", history)
    asked = f'{life.history.requests[number].speaker} asks, {task.gap} steps later: "{task.instruction}"'
    _row(page, top + row_height, asked, moves[-_COLUMNS:])
    top += 2 * row_height - 2 * _LINE
    _write(page, _MARGIN, top, f"The moves above are those of {player}. How each agent did:", _INK, 21)
    for n, (agent, result) in enumerate(results.items()):
        ending = result.ending.replace("_", " ") + (f", at '{result.moves[-1].action}'" if result.moves else "")
        verdict = f"{agent}: success" if result.success else f"{agent}: failure ({ending})"
        at = _MARGIN + n % 2 * _WIDTH // 2, top + _HEADING * (1 + n // 2)
        _write(page, *at, verdict, _GOOD if result.success else _BAD, 19)
    return page


def _timeline(page: Image.Image, top: int, life: Life, number: int) -> None:
    """The whole life from left to right, with a mark for each step of the thread, and for each task."""
    pen, own, after = ImageDraw.Draw(page), life.key.rehearsals[number], life.tasks[number].history
    upper, lower, steps = top + 24, top + 56, range(len(life.history.steps))

    def x(position: int) -> float:
        return _MARGIN + position * (_WIDTH - 2 * _MARGIN) / len(steps)

    for n, (day, group) in enumerate(groupby(steps, lambda step: life.time(step).date())):
        positions = list(group)
        pen.rectangle((x(positions[0]), upper, x(positions[-1] + 1), lower), ("#e3e6ec", "#d2d7e0")[n % 2])
        _write(page, x(positions[0]) + 2, top, f"{day:%A}", _FAINT, 16)
    deciding = {step for fact in own.evidence for step in fact}
    for step in {*own.thread, *deciding}:
        pen.rectangle((x(step), upper, x(step) + 3, lower), _CLUE if step in deciding else _FAINT)
    for task in life.tasks:
        pen.circle((x(task.history), (upper + lower) / 2), 9 if task.number == number else 4, _INK)
    start, end = x(max(deciding)), x(after)
    pen.line([(start, lower + 4), (start, lower + 12), (end, lower + 12), (end, lower + 4)], _CLUE, 2)
    legend = f"The gap: {life.tasks[number].gap} steps. Bars are this thread's steps, and dots are tasks."
    _write(page, min(start, _WIDTH - 600), lower + 18, legend, _FAINT, 16)


def _row(page: Image.Image, top: int, heading: str, tiles: Sequence[_Tile]) -> None:
    pen = ImageDraw.Draw(page)
    _write(page, _MARGIN, top, heading, _INK, 21 if len(heading) < 140 else 15)
    for column, tile in enumerate(tiles):
        step, left, upper = tile.step, _MARGIN + column * (_TILE + _MARGIN), top + _HEADING
        if step.image:
            page.paste(_marked(step.image, tile), (left, upper))
        if tile.border:
            pen.rectangle((left - 4, upper - 4, left + _TILE + 3, upper + _TILE + 3), outline=tile.border, width=5)
        speaker = f"{step.speaker}: " if step.speaker else ""
        said = f'{speaker}"{step.speech}"' if step.speech else "" if step.ok else step.feedback
        done = f"{step.time:%a %H:%M}: {step.action}" if step.time else f"{step.index}. {step.action}"
        lines = [(line, _FAINT) for line in textwrap.wrap(done, 42)]
        lines += [(line, _INK) for line in textwrap.wrap(said, 42)]
        for n, (line, colour) in enumerate(lines[: 5 if step.time else 3]):
            _write(page, left, upper + _TILE + 7 + n * (_LINE - 1), line, colour, 15)


def _marked(frame: Image.Image, tile: _Tile) -> Image.Image:
    small, scale = frame.resize((_TILE, _TILE), Image.Resampling.LANCZOS), _TILE / frame.width
    pen, font = ImageDraw.Draw(small), ImageFont.load_default(14)
    for label, box, colour in tile.boxes:
        left, top, right, bottom = (edge * scale for edge in box)
        pen.rectangle((left - 4, top - 4, right + 4, bottom + 4), outline=colour, width=3)
        width = pen.textlength(label, font) + 8
        left, top = max(0, min(left - 4, _TILE - width)), max(0, top - 23)
        pen.rectangle((left, top, left + width, top + 19), colour)
        pen.text((left + 4, top + 1), label, "white", font)
    return small


def _write(page: Image.Image, left: float, top: float, text: str, colour: str, size: int) -> None:
    ImageDraw.Draw(page).text((left, top), text, colour, ImageFont.load_default(size))
