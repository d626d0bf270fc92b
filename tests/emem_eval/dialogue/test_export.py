import pytest

from emem_agent import InputError
from emem_bench.datasets.generation import generate
from emem_bench.jobs.in_process import InProcessExecutor
from emem_bench.suites.standard.recipe import Recipe
from emem_eval.dialogue.export import export_lmeb
from emem_eval.dialogue.reading import read_tasks
from emem_eval.dialogue.running import Retrieval, run_retrieval


def test_an_export_reads_back_with_each_history_as_a_pool_and_its_deciding_steps_as_relevant(tmp_path):
    dataset = generate(
        Recipe(episodes=4, families=("dynamic", "generalization")), tmp_path / "dataset", InProcessExecutor()
    )
    out, episodes = tmp_path / "lmeb", {episode.id: episode for episode in dataset.episodes()}
    assert export_lmeb(dataset.folder, out)["queries"] == 4
    tasks = read_tasks(out)
    assert (tasks.memory_types, tasks.problems.found) == ({"dynamic": "embodied", "generalization": "embodied"}, {})
    assert len(tasks.pools) == 4
    for pool in tasks.pools:
        (query,), ids = pool.queries, [record.id for record in pool.records]
        episode = episodes[query.id]
        steps = episode.history.steps
        assert (query.text, len(ids)) == (episode.history.instruction, len(steps))
        assert tuple(tuple(map(ids.index, fact)) for fact in query.facts) == episode.key.evidence
        assert set(query.relevant) == {id for fact in query.facts for id in fact}
        assert all(step.action in record.text for step, record in zip(steps, pool.records, strict=True))
        for n in range(1, len(steps)):
            assert (pool.records[n].session == pool.records[n - 1].session) == (steps[n].room == steps[n - 1].room)
    asked = Retrieval("bm25", instructions=out / "task_instructions.json")
    assert run_retrieval(out, asked, tmp_path / "run", InProcessExecutor())["memory_types"]["embodied"]["queries"] == 4
    with pytest.raises(InputError, match="holds other files"):
        export_lmeb(dataset.folder, dataset.folder)
