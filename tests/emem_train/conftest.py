import pytest
from filelock import FileLock

from emem_bench.datasets.generation import generate
from emem_bench.datasets.opening import open_dataset
from emem_bench.jobs.in_process import InProcessExecutor
from emem_bench.suites.standard.recipe import Recipe
from tiny_qwen import build_tiny_qwen


@pytest.fixture(scope="session")
def inline():
    return InProcessExecutor()


@pytest.fixture(scope="session")
def once(shared_folder):
    """Has one of pytest-xdist's workers fill a folder for all."""

    def made(name, make):
        folder, done = shared_folder / name, shared_folder / f"{name}.done"
        with FileLock(shared_folder / f"{name}.lock"):
            if not done.exists():
                make(folder)
                done.touch()
        return folder

    return made


@pytest.fixture(scope="session")
def lived(once, inline):
    """A pair of each family, of the train split."""
    recipe = Recipe(split="train", episodes=8, history_steps=60)
    return open_dataset(once("train-lived", lambda folder: generate(recipe, folder, inline)))


@pytest.fixture(scope="session")
def filmed(once, inline):
    """Five short pairs, with stored frames. One of them is then few enough to be held out."""
    recipe = Recipe(split="train", episodes=10, history_steps=32, families=("passive",), frames=True)
    return open_dataset(once("train-filmed", lambda folder: generate(recipe, folder, inline)))


@pytest.fixture(scope="session")
def train_lives(once, cli):
    flags = "--suite", "life", "--split", "train", "--lives", 2, "--days", 3, "--workers", 0
    return open_dataset(once("train-lives", lambda folder: cli("generate", *flags, "--out", folder).check_returncode()))


@pytest.fixture(scope="session")
def captioned(once, inline, lived):
    from emem_train.data.export import export_sft

    given = {"track": "captioned", "options": {"batch": "1"}, "executor": inline}
    return once("train-captioned", lambda folder: export_sft(lived, folder, **given))


@pytest.fixture(scope="session")
def vision(once, inline, filmed):
    from emem_train.data.export import export_sft

    return once("train-vision", lambda folder: export_sft(filmed, folder, options={"batch": "2"}, executor=inline))


@pytest.fixture(scope="session")
def qwen(once):
    return once("train-qwen", lambda folder: build_tiny_qwen(folder, terse=False))


@pytest.fixture(scope="session")
def text_qwen(once):
    return once("train-text-qwen", lambda folder: build_tiny_qwen(folder, vision=False, terse=False))


@pytest.fixture(scope="session")
def settings(qwen, vision):
    """Of a quick run, as in a config file."""
    return {
        "model": str(qwen),
        "data": str(vision),
        "steps": 12,
        "rows_per_step": 2,
        "learning_rate": 0.01,
        "precision": "fp32",
        "short_system": True,
        "validation_rows": 3,
        "save_every": 3,
    }
