import math

import pytest

from emem_agent import Context, InputError, Record, Task
from emem_agent.baselines.retrieve import Retrieve
from emem_agent.memories import find_memory
from emem_agent.testing import STEPS, MemoryContract
from toy_memory import Scribe, cited, context


class TestBuiltIn(MemoryContract):
    @pytest.fixture(autouse=True, params=["bm25", "dense", "verbatim", "memgas", "memgas+model", "tmem+model"])
    def _choose(self, request):
        self.name, _, self.has_model = request.param.partition("+")

    def make(self):
        return find_memory(self.name).build(context(Scribe() if self.has_model else None))

    def test_it_serves_the_retrieve_agent(self):
        class Reader:
            def ask(self, prompt, reply):
                shown.extend(part for part in prompt.parts if isinstance(part, str))
                return reply.model_validate({"actions": ["done"]})

        shown, agent = [], Retrieve(Context(Reader()), self.make())
        for step in STEPS:
            agent.observe(step)
        assert agent.act(Task("Fetch the red mug.", STEPS[-1], None, ("done",), 8)) == "done"
        assert "red mug on kitchen counter" in "".join(shown)


def test_bm25_scores_by_the_formula_and_puts_the_later_of_equals_first():
    memory = find_memory("bm25").build(context())
    for id, text in enumerate(["red mugs", "blue plate", "red mug", "the green bowl"]):
        memory.write(Record(str(id), text))
    found = memory.search("the mug", 4)
    assert cited(found) == ["2", "0"]
    assert found[0].score == pytest.approx(math.log(1 + 2.5 / 2.5) / (1 + 1.5))


def test_bm25_finds_words_in_text_without_spaces():
    memory = find_memory("bm25").build(context())
    memory.write(Record("cat", "我的猫很可爱"))
    memory.write(Record("rain", "今天下雨"))
    assert cited(memory.search("猫", 2)) == ["cat"]


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("memgas", {"dampng": 0.2}, "memory.dampng: .* Did you mean 'memory.damping'"),
        ("memgas", {"granularities": "turns"}, "memory.granularities=turns: Input should be 'session'"),
        ("bm25", {"b": 2}, "memory.b=2"),
        ("verbatim", {"words": "nan"}, "memory.words=nan"),
        ("dense", {"k1": 1}, "takes none"),
        ("tmem", {}, "tmem` needs a model"),
        ("mem0", {}, "mem0` needs a model"),
        ("memgass", {}, "Did you mean 'memgas'"),
    ],
)
def test_a_wrong_name_or_setting_is_explained(name, settings, message):
    with pytest.raises(InputError, match=message):
        find_memory(name).build(context(**settings))
