"""Fitting evidence into a token budget. Every agent packs this way, so a comparison compares memories."""

from bisect import bisect_right
from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from emem_agent.contracts import Evidence, Step, Trace, Track
from emem_agent.events import EvidenceEvent
from emem_agent.models.usage import text_tokens

if TYPE_CHECKING:
    from PIL.Image import Image

BUDGET = 1024
FRAMES = 2
# Qwen3-VL spends one token on 32 x 32 pixels, which is 256 on a frame of the benchmark.
FRAME_TOKENS = 256


@dataclass(frozen=True)
class Packet:
    """What the actor is handed: lines of text, labelled frames, the steps cited, and those that are `framed`."""

    lines: tuple[str, ...] = ()
    frames: tuple[tuple[str, "Image"], ...] = ()
    steps: tuple[int, ...] = ()
    framed: tuple[int, ...] = ()

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def tokens(self) -> int:
        return text_tokens(self.text) + FRAME_TOKENS * len(self.frames)

    def report(self, trace: Trace, track: Track, now: Step, noted: Container[int] = ()) -> None:
        """`noted` are the steps that the agent's own writer made notes of."""
        frames = sorted({*self.framed, now.index}) if track == "vision" else []
        perceived = [step for step in self.steps if step in noted and track == "vision"]
        event = EvidenceEvent(
            steps=list(self.steps), text=self.text, tokens=self.tokens, frames=frames, perceived=perceived
        )
        trace("evidence", **event)


def pack(evidence: Iterable[Evidence], budget: int, frames: int = 0) -> Packet:
    """Takes whole pieces, best first, then up to `frames` of their frames while tokens remain.

    A piece that does not fit is passed over. Only if none fits is the best one cut, and then it cites no step.
    Tokens are estimated, in the same way for every model, so that all get the same evidence.
    """
    pieces = [piece for piece in evidence if piece.text.strip()]
    kept: dict[str, Evidence] = {}
    steps: set[int] = set()
    left = budget
    for piece in pieces:
        cost = 0 if piece.text in kept else text_tokens(piece.text + "\n")
        if cost <= left:
            left -= cost
            kept.setdefault(piece.text, piece)
            steps.update(record.step.index for record in piece.records if record.step)
    if pieces and not kept:
        best = pieces[0].text
        length = bisect_right(range(len(best) + 1), budget, key=lambda end: text_tokens(best[:end])) - 1
        return Packet((best[:length],))
    shown: list[tuple[str, Image]] = []
    framed: list[int] = []
    for piece in kept.values():
        if len(shown) < min(frames, left // FRAME_TOKENS) and piece.frame is not None:
            cited = [record.step.index for record in piece.records if record.step]
            shown.append((f"step {cited[-1]}" if cited else "a remembered moment", piece.frame))
            framed += cited[-1:]
    return Packet(tuple(kept), tuple(shown), tuple(sorted(steps)), tuple(framed))
