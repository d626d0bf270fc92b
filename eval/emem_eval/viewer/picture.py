"""One episode as a picture: the frames that decide it, the task, and what an agent made of it."""

import textwrap
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from emem_agent import Step
from emem_bench.env.opening import open_environment, reenact
from emem_bench.suites.standard.episode import StandardEpisode
from emem_eval.scoring.results import Result
from scene_builder.backends.contract import Backend

_TILE, _MARGIN, _CAPTION, _HEADING, _COLUMNS = 300, 16, 66, 34, 5
_INK, _FAINT, _PAPER = "#1d2330", "#5d6675", "#fafaf7"
_CLUE, _GOOD, _BAD = "#d9860b", "#1c8547", "#c3312c"


def draw_episode(episode: StandardEpisode, backend: Backend, result: Result, agent: str) -> Image.Image:
    environment = open_environment(episode, backend, "vision")
    history = list(environment.history())
    clues = {steps[0] for steps in episode.key.evidence}
    others = [n for n in range(len(history) // 10, len(history), max(1, len(history) // 5)) if n not in clues]
    shown = sorted([*clues, *others][:_COLUMNS])
    moves = [reenact(environment, move) for move in result.moves]
    errors = {len(history) + n for n, move in enumerate(result.moves) if move.memory_error}
    rows = [
        (
            f"History: {len(history)} steps, of which {len(shown)} are shown. Clues are framed.",
            [history[n] for n in shown],
        ),
        (f"Task, {episode.gap} steps after the clue: {episode.history.instruction}", moves[:_COLUMNS]),
        *([("", moves[_COLUMNS:])] if moves[_COLUMNS:] else []),
    ]
    row_height = _HEADING + _TILE + _CAPTION
    page = Image.new("RGB", (_COLUMNS * (_TILE + _MARGIN) + _MARGIN, len(rows) * row_height + 2 * _HEADING), _PAPER)
    marks = dict.fromkeys(clues, _CLUE) | dict.fromkeys(errors, _BAD)
    for n, (heading, steps) in enumerate(rows):
        _row(page, _MARGIN + n * row_height, heading, steps, marks)
    verdict = "success" if result.success else "a memory error" if result.memory_error else "no success"
    outcome = f"Outcome for {agent} on {episode.id}: {verdict} (ending: {result.ending}, after {len(moves)} steps)"
    position = (_MARGIN, page.height - _HEADING - 8)
    ImageDraw.Draw(page).text(position, outcome, _GOOD if result.success else _BAD, ImageFont.load_default(21))
    return page


def _row(page: Image.Image, top: int, heading: str, steps: Sequence[Step], marks: dict[int, str]) -> None:
    pen = ImageDraw.Draw(page)
    pen.text((_MARGIN, top), heading, _INK, ImageFont.load_default(21 if len(heading) < 140 else 15))
    for column, step in enumerate(steps):
        left, upper = _MARGIN + column * (_TILE + _MARGIN), top + _HEADING
        if step.image:
            page.paste(step.image.resize((_TILE, _TILE), Image.Resampling.LANCZOS), (left, upper))
        if step.index in marks:
            pen.rectangle(
                (left - 4, upper - 4, left + _TILE + 3, upper + _TILE + 3), outline=marks[step.index], width=5
            )
        said = f'"{step.speech}"' if step.speech else "" if step.ok else step.feedback
        lines = [*textwrap.wrap(f"{step.index}. {step.action}", 42), *textwrap.wrap(said, 42)][:3]
        pen.multiline_text((left, upper + _TILE + 7), "\n".join(lines), _FAINT, ImageFont.load_default(14))
