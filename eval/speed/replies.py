"""The time to read a long reply of each awkward shape, at 75 kB and at 300 kB.

Run `python eval/speed/replies.py` in a clone. It exits with 1 if four times the length takes over eight times as long.
"""

import sys
import timeit
from contextlib import suppress
from functools import partial

from emem_agent.actor import Plan
from emem_agent.models.parsing import Unreadable, read_reply

SIZE, LIMIT = 300_000, 8
# The start of a reply, the piece that it repeats, and its end. A right plan follows.
SHAPES = [
    *(("", piece, "") for piece in ("{} ", "{", "[", '"', " ", "`", "<think>", "{actions} ", "{actions:} ", "[1]\n")),
    ("", '{"actions": ["goto sofa"]} so ', ""),
    ("{'actions': [", "'goto sofa', ", "]}"),
    ("{'actions': [", "\\'", "]}"),
    ("{", '"actions": [1], ', '"a": 1}'),
]


def read(text: str) -> None:
    with suppress(Unreadable):
        read_reply(text, Plan)


def main() -> int:
    worst = 0.0
    for start, piece, end in SHAPES:
        texts = (f'{start}{piece * (size // len(piece))}{end}\n{{"actions": ["done"]}}' for size in (SIZE // 4, SIZE))
        short, long = (min(timeit.repeat(partial(read, text), number=1, repeat=3)) for text in texts)
        worst = max(worst, long / max(short, 0.005))  # Shorter times are noise.
        print(f"{start + piece!r:36} {short:7.3f} s {long:7.3f} s")
    print(f"Four times the length takes at most {worst:.1f} times as long.")
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
