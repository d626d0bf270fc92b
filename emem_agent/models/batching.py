"""Writing the replies that a worker's threads ask of one transformers model: together if it allows, or else in turn."""

import threading
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import torch
import transformers

from emem_agent.errors import InfrastructureError
from emem_agent.models.decoding import Generation
from emem_agent.models.passes import Past, SharedPasses, place


@dataclass(eq=False)
class _Seat:
    draft: Generation
    outcome: Future[None] = field(default_factory=Future)


class Batcher:
    """A reply joins the batch as soon as its prompt is read, and leaves it with its last token.

    There is no thread of its own to start or end. One of the callers runs the passes for all until its own reply is
    finished, and then another takes over.
    """

    def __init__(self, model: Any) -> None:
        self._passes = SharedPasses(model)
        self._waiting: deque[_Seat] = deque()
        self._running: dict[_Seat, Past] = {}
        self._full = False  # Memory ran out, so no prompt is read until a reply ends.
        self._driven = False
        self._changed = threading.Condition()

    def write(self, draft: Generation) -> None:
        """Returns when `draft` is finished. It raises only what went wrong with this one."""
        seat = _Seat(draft)
        self._waiting.append(seat)
        with self._changed:
            self._changed.wait_for(lambda: seat.outcome.done() or not self._driven)
            if seat.outcome.done():
                return seat.outcome.result()
            self._driven = True
        try:
            with torch.inference_mode():
                while not seat.outcome.done():
                    if self._waiting and not self._full:
                        self._admit(self._waiting[0])
                    else:
                        self._advance(list(self._running))
        except BaseException:  # Such as Ctrl-C, which may have left any reply half-way through a step.
            for broken in {seat, *self._running}:
                self._end(broken, InfrastructureError("the model was interrupted"))
            raise
        finally:
            with self._changed:
                self._driven = False
                self._changed.notify_all()
        return seat.outcome.result()

    def _admit(self, seat: _Seat) -> None:
        try:
            self._running[seat], logits = self._passes.read(seat.draft.inputs, seat.draft.room)
        except Exception as error:
            self._full = isinstance(error, torch.OutOfMemoryError) and bool(self._running)
            if not self._full:
                self._end(seat, error)
        else:
            self._waiting.remove(seat)
            self._extend(seat, logits)

    def _advance(self, seats: list[_Seat]) -> None:
        try:
            logits = self._passes.advance([self._running[s] for s in seats], [s.draft.written[-1] for s in seats])
        except Exception as error:
            if len(seats) == 1:
                return self._end(seats[0], error)
        else:
            for seat, row in zip(seats, logits, strict=True):
                self._extend(seat, row)
            return None
        for seat in seats:  # Alone, each shows whether the fault was its own.
            self._advance([seat])
        return None

    def _extend(self, seat: _Seat, logits: torch.Tensor) -> None:
        try:
            seat.draft.extend(logits)
        except Exception as error:
            self._end(seat, error)
        else:
            if seat.draft.finished:
                self._end(seat)

    def _end(self, seat: _Seat, error: Exception | None = None) -> None:
        self._running.pop(seat, None)
        if seat in self._waiting:
            self._waiting.remove(seat)
        self._full = False
        if not seat.outcome.done():
            seat.outcome.set_exception(error) if error else seat.outcome.set_result(None)
        with self._changed:
            self._changed.notify_all()


class OneAtATime:
    """For any other architecture, `generate` knows how to run it."""

    def __init__(self, model: Any, stops: list[int]) -> None:
        self._model = model
        self._turn = threading.Lock()  # A model keeps state between the steps of one reply.
        # The checkpoint's own sampling settings would move scores without appearing in the spec.
        model.generation_config = transformers.GenerationConfig.from_dict(
            {"eos_token_id": stops, "pad_token_id": stops[0]}
        )

    def write(self, draft: Generation) -> None:
        def choose(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            draft.extend(scores[0].float().cpu())
            only = torch.full_like(scores, -torch.inf)
            only[0, draft.written[-1]] = 0
            return only

        chooser: Any = choose
        with self._turn, torch.inference_mode():
            self._model.generate(
                **place(draft.inputs, self._model),
                max_new_tokens=draft.room,
                do_sample=False,
                logits_processor=transformers.LogitsProcessorList([chooser]),
            )
