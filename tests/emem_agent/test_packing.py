from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from emem_agent import Evidence, Record, Step
from emem_agent.packing import FRAME_TOKENS, pack

FRAME = Image.new("RGB", (1, 1))


def piece(text, step, frame=None):
    return Evidence(text, 1.0, (Record(str(step), text, step=Step(step, "hall", "look")),), frame)


@given(st.lists(st.text(max_size=300), max_size=10), st.integers(1, 700), st.integers(0, 3))
def test_a_packet_never_exceeds_its_budget(texts, budget, frames):
    packet = pack([piece(text, step, FRAME) for step, text in enumerate(texts)], budget, frames)
    assert packet.tokens <= budget and len(packet.frames) <= frames


def test_only_what_is_handed_over_whole_is_cited():
    packet = pack([piece("first", 1), piece("long " * 50, 2), piece("third", 3), piece("first", 4)], 10)
    assert (packet.lines, packet.steps) == (("first", "third"), (1, 3, 4))
    cut = pack([piece("long " * 50, 2)], 10)
    assert (cut.text, cut.steps) == ("long " * 10, ())


def test_frames_take_what_the_text_leaves():
    pieces = [piece("one", 1, FRAME), piece("two", 2, FRAME)]
    assert pack(pieces, FRAME_TOKENS + 10, frames=2).frames == (("step 1", FRAME),)
    assert pack(pieces, FRAME_TOKENS, frames=2).frames == ()
