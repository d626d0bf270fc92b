"""The dataset commands, on lives."""

import json
import shutil
from dataclasses import replace
from statistics import median

import pyarrow.parquet as pq
import pytest

from emem_agent import InputError
from emem_bench.datasets.dataset import Listing, digest_of
from emem_bench.datasets.hub.export import export_hf
from emem_bench.datasets.opening import open_dataset
from emem_bench.datasets.packing import PackedPair, file_of
from emem_bench.datasets.review import read_review
from emem_bench.datasets.statistics import statistics
from emem_bench.datasets.validation import validate
from emem_bench.env.contract import Pair
from emem_bench.env.opening import open_environment
from emem_bench.jobs.in_process import InProcessExecutor
from emem_bench.storage.files import checksum
from emem_bench.suites.standard.episode import StandardEpisode
from scene_builder.backends import open_backend

pytestmark = pytest.mark.xdist_group("lives")


def rewritten(lives, out, *pairs):
    """A dataset of those twins, with checksums that fit, as somebody who edits one with care would leave it."""
    shutil.copytree(lives, out)
    manifest, listings = json.loads((out / "dataset.json").read_text()), []
    for number, twins in enumerate(pairs):
        packed = PackedPair.of(Pair(f"life-{number:05d}", tuple(twins)))
        for part, content in packed.parts.items():
            (out / file_of(part, packed.id)).write_bytes(content)
        files = {name: checksum(out / name) for name in (file_of(part, packed.id) for part in packed.parts)}
        listings.append(Listing(id=packed.id, family="life", variants=(), digest=packed.digest(), files=files))
    manifest |= {"pairs": [listing.model_dump() for listing in listings], "digest": digest_of(listings)}
    (out / "dataset.json").write_text(json.dumps(manifest))
    return open_dataset(out)


def with_history(life, **changes):
    return replace(life, history=replace(life.history, **changes))


def with_key(life, **changes):
    return replace(life, key=replace(life.key, **changes))


def with_step(life, position, **changes):
    steps = list(life.history.steps)
    steps[position] = replace(steps[position], **changes)
    return with_history(life, steps=tuple(steps))


def with_first_task(life, **changes):
    first, *others = life.key.rehearsals
    return with_key(life, rehearsals=(replace(first, **changes), *others))


@pytest.fixture(scope="module")
def twins(lives):
    """Cut short after their second task, since each step costs a frame."""
    return [
        with_history(
            with_key(life, rehearsals=life.key.rehearsals[:2]),
            steps=life.history.steps[: life.tasks[1].history],
            requests=life.history.requests[:2],
        )
        for life in open_dataset(lives).episodes()
    ]


def test_stats_counts_the_tasks_of_lives(lives, cli):
    both, figures = list(open_dataset(lives).episodes()), json.loads(cli("stats", lives, "--json").stdout)
    tasks = [task for life in both for task in life.tasks]
    assert (figures["suite"], figures["lives"], figures["episodes"]) == ("life", 2, len(tasks))
    assert (figures["steps"], figures["decoys"]) == (2 * len(both[0].history.steps), 2 * both[0].key.decoys)
    assert figures["seen_share"] * len(tasks) == pytest.approx(len([t for t in tasks if t.sense == "seen"]))
    assert figures["short_gap_share"] * len(tasks) == pytest.approx(len([t for t in tasks if t.gap < 100]))
    assert figures["median_gap"] == median(task.gap for task in tasks) and figures["objects_in_clue_frame"] >= 8
    table = cli("stats", lives).stdout
    assert figures["families"].keys() == {task.family for task in tasks}
    for family, row in figures["families"].items():
        gaps = [task.gap for task in tasks if task.family == family]
        assert (row["episodes"], row["median_gap"]) == (len(gaps), median(gaps)) and f"\n{family} " in table


def test_stats_names_the_standard_suite(dataset):
    figures = statistics(open_dataset(dataset))
    assert (figures["suite"], figures["episodes"]) == ("standard", 16) and "lives" not in figures


def test_a_caller_that_takes_one_suite_refuses_the_other(lives):
    with pytest.raises(InputError, match="life-00000 is of the life suite"):
        next(open_dataset(lives).episodes(StandardEpisode))


def test_no_training_rows_are_made_of_test_lives(lives, cli, tmp_path):
    refused = cli("export", "sft", lives, "--out", tmp_path / "out")
    assert refused.returncode == 2 and "split is test" in refused.stderr and not (tmp_path / "out").exists()


def test_validate_passes_whole_lives_and_names_a_cut_file(lives, twins, tmp_path):
    dataset = rewritten(lives, tmp_path / "lives", twins)
    assert validate(dataset, InProcessExecutor()) == []
    path = dataset.folder / "keys/life-00000.json.gz"
    path.write_bytes(path.read_bytes()[:-9])
    (problem,) = validate(dataset, InProcessExecutor())
    assert problem.startswith(f"{path}: changed or cut")


def test_validate_names_a_step_that_does_not_replay(lives, twins, tmp_path):
    changed = [with_step(life, -1, feedback="All is well.") for life in twins]
    assert validate(rewritten(lives, tmp_path / "lives", changed), InProcessExecutor()) == [
        f"life-00000: life-00000-a: step {twins[0].history.indices[-1]} does not replay"
    ]


def test_validate_names_twins_whose_text_gives_a_seen_thread_away(lives, twins, tmp_path):
    a, b = twins
    position = min(set(range(len(a.history.steps))) - set(a.key.told))
    dataset = rewritten(lives, tmp_path / "lives", [with_step(a, position, speech="It is the red one."), b])
    (problem,) = validate(dataset, InProcessExecutor())
    assert f"twins differ in the text of step {position}," in problem


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda life: with_key(life, rehearsals=life.key.rehearsals[:1]), "2 requests, and its key answers 1"),
        (lambda life: with_history(life, requests=life.history.requests[::-1]), "must come in order"),
        (lambda life: with_history(life, steps=life.history.steps[:-1]), "must come in order"),
        (lambda life: with_step(life, 3, time=None), "position 3 has no time"),
        (lambda life: with_first_task(life, evidence=()), "task 0 needs deciding steps"),
        (lambda life: with_first_task(life, evidence=((9999,),)), "must come before it"),
        (lambda life: with_first_task(life, right="moon"), "not among its candidates"),
        (lambda life: with_first_task(life, sightings=((1, "unicorn"),)), "'unicorn', which its home lacks"),
        (lambda life: with_key(life, start=replace(life.key.start, at="attic")), "'attic', which its home lacks"),
    ],
)
def test_files_that_disagree_give_an_error_that_names_the_life(lives, twins, tmp_path, damage, message):
    dataset = rewritten(lives, tmp_path / "lives", [twins[0], damage(twins[1])])
    with pytest.raises(InputError, match=f"life-00000-b is damaged: .*{message}"):
        statistics(dataset)
    (problem,) = validate(dataset, InProcessExecutor())
    assert message in problem


@pytest.fixture(scope="module")
def exported(lives, twins, tmp_path_factory):
    """A dataset of one pair, and the export of a dataset whose review leaves only that pair."""
    folder = tmp_path_factory.mktemp("exported")
    both = rewritten(lives, folder / "both", twins, twins[::-1])
    (folder / "review.txt").write_text("life-00001-b\n")
    export_hf(both, folder / "hub", InProcessExecutor(), read_review(folder / "review.txt", both))
    return rewritten(lives, folder / "one", twins), open_dataset(folder / "hub")


def test_an_export_holds_the_lives_that_its_review_leaves(exported):
    plain, hub = exported
    assert list(hub.episodes()) == list(plain.episodes()) and statistics(hub) == statistics(plain)
    assert (hub.manifest["format"], hub.settings["lives"], hub.settings["dropped"]) == (2, 2, ["life-00001"])
    assert validate(hub, InProcessExecutor()) == []
    card = (hub.folder / "README.md").read_text()
    assert card.startswith("---\n") and "3 days" in card and "4 tasks" in card and "1 of 4 lives" in card


def test_each_step_of_an_export_names_its_frame_by_its_index(exported, twins):
    folder = exported[1].folder
    frames = set(pq.read_table(folder / "frames", columns=["frame"])["frame"].to_pylist())
    for row, life in zip(pq.read_table(folder / "episodes").to_pylist(), twins, strict=True):
        assert [step["index"] for step in row["steps"]] == life.history.indices
        assert all(s["frame"] in frames and s["frame"].endswith(f"/{s['index']:05d}.png") for s in row["steps"])


def test_stored_frames_are_those_that_would_be_drawn(exported, twins):
    backend, archive = open_backend("embedded", "cpu"), exported[1].frames("life-00000")

    def pixels(life, frames):
        environment, shown = open_environment(life, backend, "vision", frames=frames), []
        for task in life.tasks:
            wanted = {*task.pictured, *life.history.indices[::40], life.history.indices[-1]}
            shown += [step.image.tobytes() for step in environment.history() if step.index in wanted]
            shown.append(environment.task().now.image.tobytes())
        return shown

    stored = [pixels(life, archive) for life in twins]
    assert stored == [pixels(life, None) for life in twins] and stored[0] != stored[1]
