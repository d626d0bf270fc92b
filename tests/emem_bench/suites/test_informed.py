import pytest

from emem_agent import Context, InputError
from emem_bench.datasets.opening import open_dataset
from emem_bench.suites.informed import Informed
from emem_eval import run_episode
from toy_home import ScriptedModel, images_of, text_of


def prompts_of(episode):
    """The prompt of each task, where the model always answers with the whole solution."""
    model = ScriptedModel(act=[{"actions": episode.solution(key.number)} for key in episode.tasks])
    results = run_episode(Informed(episode, Context(model, track="vision")), episode, "vision", reraise=True)
    assert all(result.success for result in results)
    return model.prompts


def test_each_task_of_a_life_takes_one_call_that_shows_its_deciding_steps_and_little_else(lives):
    life = next(open_dataset(lives).episodes())
    for key, own, prompt in zip(life.tasks, life.key.rehearsals, prompts_of(life), strict=True):
        memory = text_of(prompt).partition("\nTask")[0]
        shown = {index for index in life.history.indices if f"\nStep {index}," in memory}
        assert all(shown & set(fact) for fact in key.evidence)
        assert shown <= {life.history.indices[position] for position in own.thread}
        assert all(life.history.steps[position].speech in memory for position in own.thread)
        assert len(shown & key.pictured) <= len(images_of(prompt)) <= 2 * len(key.evidence) + 1
        assert "Seen:" not in memory and "morning (6 to 10)" in prompt.system


def test_a_standard_task_is_shown_a_step_for_each_fact(dataset):
    for pair in list(open_dataset(dataset).pairs())[::2]:
        (key,), (prompt,) = pair.twins[0].tasks, prompts_of(pair.twins[0])
        assert all(f"Step {fact[0]}," in text_of(prompt) for fact in key.evidence)
        assert (len(images_of(prompt)) > 1) == any(set(fact[:2]) & key.pictured for fact in key.evidence)


def test_it_needs_a_model(dataset):
    with pytest.raises(InputError, match="needs `model`"):
        run_episode("informed", next(open_dataset(dataset).episodes()))
