import pytest

from emem_agent import InputError
from emem_bench.datasets.generation import generate
from emem_bench.datasets.opening import open_dataset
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
    types = {name: subset.memory_type for name, subset in tasks.subsets.items()}
    assert (types, tasks.problems.found) == ({"dynamic": "embodied", "generalization": "embodied"}, {})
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


def test_a_task_of_a_life_searches_only_the_steps_before_it(lives, tmp_path):
    both = list(open_dataset(lives).episodes())
    counts, tasks = export_lmeb(lives, tmp_path / "lmeb"), read_tasks(tmp_path / "lmeb")
    assert (counts["queries"], counts["documents"]) == (2 * len(both[0].tasks), 2 * len(both[0].history.steps))
    assert tasks.problems.found == {}
    asked = {query.id: (query, pool.records) for pool in tasks.pools for query in pool.queries}
    for life in both:
        for task, request in zip(life.tasks, life.history.requests, strict=True):
            query, records = asked[task.id]
            index = {record.id: int(record.text.removeprefix("Step ").partition(",")[0]) for record in records}
            assert list(index.values()) == life.history.indices[: request.after]
            assert all(id.startswith(life.id) for id in index)
            assert tuple(tuple(map(index.get, fact)) for fact in query.facts) == task.evidence
            assert query.text.endswith(
                f'{life.time(request.after - 1):%H:%M}. {request.speaker} asks: "{task.instruction}"'
            )
        for entry, record in zip(life.history.steps, records, strict=True):
            assert f"{entry.time:%H:%M}" in record.text and entry.speaker in record.text
    ran = run_retrieval(tmp_path / "lmeb", Retrieval("bm25"), tmp_path / "run", InProcessExecutor())
    assert (ran["queries"], ran["failures"]) == (counts["queries"], {})
