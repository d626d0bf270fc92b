import codecs
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emem_agent import InputError
from emem_bench.storage import files
from emem_bench.storage.config import settle
from emem_bench.suites.standard.recipe import Recipe
from emem_train.sft.config import Training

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
        PLAIN.replace(": ", ":\xa0").replace("[passive]", "\n\xa0\xa0-\xa0passive"),
        PLAIN.replace("_", "-").replace("[passive]", "passive"),
        '{"episodes": 8, "split": "val", "families": ["passive"], "history_steps": 50}',
    ],
)
def test_a_config_reads_the_same_however_it_was_saved(read, content):
    assert read(content) == Recipe(episodes=8, split="val", families=("passive",), history_steps=50)


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        ("seed: 010", {"seed": 10}),
        ("seed: 0x10", {"seed": 16}),
        ("seed: 1_000", {"seed": 1000}),
        ('seed: !!int "7"', {"seed": 7}),
        ("episodes: 2e0", {"episodes": 2}),
        ("frames: yes\nhistory_steps: ~", {"frames": True}),
        ("frames: Off\nhistory_steps:", {}),
        ("families: passive, dynamic", {"families": ("passive", "dynamic")}),
        ("homes: 2024", {"homes": ("2024",)}),
        (
            "<<: [{seed: 1, episodes: 2}, {seed: 2, split: val}]\nepisodes: 4",
            {"seed": 1, "episodes": 4, "split": "val"},
        ),
        ("---\nseed: &n 4\nepisodes: *n\n---\n", {"seed": 4, "episodes": 4}),
        ('{\n\t"homes": ["a\\/\\ud83c\\udfe0"]\n}', {"homes": ("a/\U0001f3e0",)}),
    ],
)
def test_a_value_means_what_its_setting_takes(read, content, settings):
    assert read(content) == Recipe(**settings)


def test_commas_part_names_unless_a_file_has_them(read, tmp_path):
    (houses := tmp_path / "small, old.json").touch()
    recipe = read("homes: ithor", families=["passive,dynamic"], homes=[str(houses), "ithor, procthor-10k"])
    assert set(recipe.families) == {"passive", "dynamic"} and recipe.homes == (str(houses), "ithor", "procthor-10k")


def test_a_number_may_name_a_folder(tmp_path):
    (config := tmp_path / "train.yaml").write_text("model: m\ndata: 1.10\nout: 2024\nlearning_rate: 1e-4\nsteps: 1e3")
    asked = settle(Training, config, {})
    assert (asked.data, asked.out, asked.learning_rate, asked.steps) == (Path("1.10"), Path("2024"), 0.0001, 1000)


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
        ("# seed: 1", "the file is empty"),
        ("seed:", "seed: it is empty"),
        ("seed: !!python/object/apply:os.getpid []", "not readable YAML"),
        ("seed: 2026-13-45", "seed: Input should be a valid integer"),
        ("seed: yes", "seed: Input should be a valid integer"),
        ("seed: true", "seed: Input should be a valid integer"),
        ("seed: 1:30", "seed: Input should be a valid integer"),
        ("episodes: 2.5e0", "episodes: Input should be a valid integer"),
        ("seed: 0x" + "f" * 5000, "seed: "),
        ("seed: " + "9" * 5000, "seed: "),
        ("seed: 1e999999999", "seed: "),
        ("seed: !!bool x", "line 1: .*'x' is no bool"),
        ('seed: !!int ""', "line 1: .*'' is no int"),
        ("seed: !!timestamp x", "the tag timestamp is not supported"),
        ("homes: !!str [a]", "the tag str is not supported"),
        ("homes:\n- a: {b: 1,\n      b: 2}", "line 3: b is given twice"),
        ("seed: 1\n---\nseed: 2", "line 3: a second document"),
        ("homes: {{a}: b}", "a key must be a word"),
        ("<<: 1", "merges a mapping"),
        ('split: "\\ud800"', "half of a character"),
        ('split: "\\UFFFFFFFF"', "not readable YAML"),
        ("%YAML 1.7\n---\nseed: 1", "not readable YAML"),
        ("a0: &a0 []\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 30)), "nested 20 deep"),
        (BOMB, "100,000 values"),
        ("homes: &a [*a]", "names no value that ends above it"),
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
