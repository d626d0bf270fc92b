import codecs
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emem_agent import InputError
from emem_bench.storage import files
from emem_bench.storage.config import settle
from emem_bench.suites.standard.recipe import Recipe

PLAIN = "episodes: 8\nsplit: val\nfamilies: [passive]\nhistory_steps: 50\n"
BOMB = "a0: &a0 [x, x, x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("configs") / "recipe.yaml"

    def read(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return settle(Recipe, path, options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + PLAIN.encode(),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n\r\n"),
        PLAIN.upper(),
        PLAIN.replace("_", "-").replace("[passive]", "passive"),
        '{"episodes": 8, "split": "val", "families": ["passive"], "history_steps": 50}',
    ],
)
def test_a_config_reads_the_same_however_it_was_saved(read, content):
    assert read(content) == Recipe(episodes=8, split="val", families=("passive",), history_steps=50)


def test_options_override_the_file_and_are_blamed_for_themselves(read):
    assert read(PLAIN, episodes=4, seed=None).episodes == 4
    with pytest.raises(InputError, match=r"^`episodes`"):
        read(PLAIN, episodes=3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("episdoes: 8", "Did you mean 'episodes'"),
        ("random_seed: 8", "Did you mean 'seed'"),
        ("seed: 1\nSeed: 2", "seed is given twice"),
        ("episodes: [", "not readable YAML"),
        ("- 1", "a config is a mapping"),
        ("seed: !!python/object/apply:os.getpid []", "not readable YAML"),
        ("seed: 2026-13-45", "not readable YAML"),
        (BOMB, "100,000 values"),
        ("homes: &a [*a]", "100,000 values"),
        ("homes: " + "[" * 5000, "nested 20 deep"),
        ("#" * 2**21, "1 MB at most"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_config_is_refused_by_name_and_cause(read, content, message):
    with pytest.raises(InputError, match=rf"recipe\.yaml.*{message}"):
        read(content)


@given(st.binary(max_size=60) | st.text("episod:[]{}&*!-, \n018a", max_size=40))
def test_any_file_gives_a_recipe_or_a_message(read, content):
    try:
        assert isinstance(read(content), Recipe)
    except InputError as error:
        assert "recipe.yaml" in str(error)


@pytest.mark.parametrize("name", ["standard", "mixed"])
def test_the_shipped_recipes_give_640_episodes_a_family(name):
    recipe = settle(Recipe, Path(__file__).parents[3] / f"configs/{name}.yaml", {})
    assert len(recipe.pairs()) == 1280 and sum(family == "dynamic" for family, _ in recipe.pairs().values()) == 320


def test_gzip_expansion_is_bounded(monkeypatch):
    monkeypatch.setattr(files, "LARGEST_EXPANSION", 2**20)
    with pytest.raises(InputError, match="bomb: expands beyond 1 MB"):
        files.expand(files.compress(bytes(2**22)), "bomb")
