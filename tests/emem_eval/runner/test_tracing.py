import json
from functools import reduce

import numpy as np
import pytest

from emem_eval.runner.tracing import TraceLog


class Unprintable:
    def __str__(self):
        raise RuntimeError


def circle():
    (looped := [1]).extend([looped, looped])
    return looped


def nested(depth, core):
    return reduce(lambda inner, _: [inner], range(depth), core)


@pytest.mark.parametrize(
    ("make", "kept"),
    [
        (lambda: {np.int64(3): np.float32(0.5)}, {"3": 0.5}),
        (lambda: {(1, 2): {np.str_("a"): np.arange(2)}}, {"[1, 2]": {"a": [0, 1]}}),
        (circle, [1, "...", "..."]),
        (lambda: nested(100, 1), nested(31, "...")),
        (lambda: nested(5000, 1), nested(31, "...")),
        (lambda: [Unprintable(), 10**5000, 2], ["<Unprintable>", "<int>", 2]),
    ],
)
def test_any_note_is_kept_as_json_and_still_counts(make, kept):
    trace = TraceLog()
    trace("lost_write", odd=make(), steps=[4])
    assert trace.counts["lost_writes"] == 1
    assert json.loads(json.dumps(trace.take())) == [{"event": "lost_write", "odd": kept, "steps": [4]}]
