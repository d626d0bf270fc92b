"""The contract that every memory must keep, as tests that yours can inherit.

from emem_agent.testing import MemoryContract

class TestMyMemory(MemoryContract):
    def make(self):
        return MyMemory()
"""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta

from emem_agent.contracts import Evidence, Memory, Record, Seen, Step
from emem_agent.records import Recorder

_SAID = (
    ("Ana", "My sister adopted a greyhound called Biscuit."),
    ("Ben", "I repainted the garden fence in dark green."),
    ("Ana", "Our flight to Lisbon leaves early on Friday."),
    ("Ben", "The dentist moved my appointment to the afternoon."),
    ("Ana", "I keep the spare key under the geranium pot."),
    ("Ben", "We bought a second-hand piano for the children."),
)
DIALOGUE = tuple(
    Record(f"turn-{n}", f"{speaker}: {text}", datetime(2024, 3, 1) + timedelta(n // 2), f"day-{n // 2}", speaker)
    for n, (speaker, text) in enumerate(_SAID)
)
STEPS = (
    Step(0, "kitchen", "goto kitchen counter", seen=(Seen("red mug", "mug", "red", "on", "kitchen counter"),)),
    Step(1, "bedroom", "open bedroom dresser top drawer", ok=False, feedback="It is locked."),
    Step(2, "bathroom", "goto bathroom sink", seen=(Seen("towel", "towel", None, "on", "bathroom sink"),)),
)


def _cited(found: Sequence[Evidence]) -> list[str]:
    return [record.id for piece in found for record in piece.records]


class MemoryContract:
    """Give a subclass a name that starts with `Test`, and a `make`. It needs pytest only to be collected."""

    def make(self) -> Memory:
        """A new, empty memory."""
        raise NotImplementedError(f"{type(self).__name__} must define make(), which returns a new memory")

    def filled(self, records: Sequence[Record] = DIALOGUE) -> Memory:
        memory = self.make()
        for record in records:
            memory.write(record)
        return memory

    def test_an_empty_memory_finds_nothing(self) -> None:
        assert not self.make().search("Where is the spare key?", 5), "an empty memory returned evidence"

    def test_the_best_result_is_the_record_that_the_query_is_about(self) -> None:
        memory = self.filled()
        for query, right in (("greyhound called Biscuit", 0), ("flight to Lisbon", 2), ("second-hand piano", 5)):
            cited = _cited(memory.search(query, 3)[:1])
            assert DIALOGUE[right].id in cited, f"the best result for {query!r} cites {cited}"

    def test_there_are_at_most_k_results(self) -> None:
        memory = self.filled()
        for k in (0, 1, 2, 100):
            count = len(memory.search("Ana, Ben: key, piano, fence and flight", k))
            assert min(k, 1) <= count <= k, f"k={k} gave {count} results"

    def test_results_come_best_first(self) -> None:
        scores = [piece.score for piece in self.filled().search("Ana's spare key and the piano", 6)]
        assert all(map(math.isfinite, scores)), f"a score is not finite: {scores}"
        assert scores == sorted(scores, reverse=True), f"the scores do not fall: {scores}"

    def test_evidence_has_text_and_cites_a_few_of_the_records_written(self) -> None:
        for piece in self.filled().search("the garden fence", 6):
            assert isinstance(piece, Evidence), f"search() returned a {type(piece).__name__}"
            assert piece.text.strip(), "evidence has no text to show a model"
            assert 0 < len(piece.records) < len(DIALOGUE), f"evidence cites {len(piece.records)} of the records"
            assert all(record in DIALOGUE for record in piece.records), "evidence cites a record that was not written"

    def test_a_record_written_after_a_search_is_found(self) -> None:
        memory = self.filled(DIALOGUE[:5])
        memory.search("second-hand piano", 3)
        memory.write(DIALOGUE[5])
        assert DIALOGUE[5].id in _cited(memory.search("second-hand piano", 1)), "the new record was not found"

    def test_two_memories_share_nothing(self) -> None:
        first, second = self.filled(DIALOGUE[:2]), self.filled(DIALOGUE[4:])
        assert DIALOGUE[0].id not in _cited(second.search("greyhound", 6)), "one episode leaked into the next"
        assert DIALOGUE[5].id not in _cited(first.search("piano", 6)), "a later memory leaked into an earlier one"

    def test_records_need_only_an_id_and_a_text(self) -> None:
        memory = self.filled([Record(record.id, record.text) for record in DIALOGUE])
        assert DIALOGUE[4].id in _cited(memory.search("spare key", 1)), "a bare record was not found"

    def test_evidence_from_a_history_keeps_its_steps(self) -> None:
        memory = self.filled(list(map(Recorder().record, STEPS)))
        steps = [record.step for piece in memory.search("Fetch the red mug.", 1) for record in piece.records]
        assert STEPS[0] in steps, "the step was lost, so evidence recall would be 0"

    def test_odd_text_does_no_harm(self) -> None:
        odd = ("", "  ", "?!", "\"NEAR(a, b)* OR '; --", "{{ x }} %s", "冷蔵庫 🙂", "long " * 600)
        memory = self.filled([*(Record(f"odd-{n}", text) for n, text in enumerate(odd)), *DIALOGUE])
        for query in odd:
            assert len(memory.search(query, 3)) <= 3
        assert DIALOGUE[2].id in _cited(memory.search("flight to Lisbon", 3)), "odd records hid a plain one"
