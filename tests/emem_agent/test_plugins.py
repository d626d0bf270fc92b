import pickle
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import emem_agent
from emem_agent import Agent, Context, InputError
from emem_agent.plugins import Plugin, find_plugin

AT_A_PROMPT = """
K, made = 3, 0
def choose(task): return task.actions[K]
class Mine:
    prompt = "Be brief."
    def act(self, task): return choose(task) if made else "done"
"""


def typed(text):
    exec(text, names := {"__name__": "__main__"})
    return names["Mine"]


def digest_in_a_new_process(target, folder):
    program = f"from emem_agent.plugins import Plugin; print(Plugin('it', {target!r}).source_digest())"
    return subprocess.check_output([sys.executable, "-B", "-c", program], cwd=folder)


def test_a_subclass_of_the_protocol_needs_no_constructor():
    class Keeper:
        def __init__(self, context):
            self.context = context

    class Bare(Agent): ...

    class Mixed(Agent, Keeper): ...

    assert isinstance(Plugin.of(Bare).build(Context()), Bare)
    assert Plugin.of(Mixed).build(Context(seed=5)).context.seed == 5


def test_a_function_is_given_the_context_only_if_it_takes_it():
    assert Plugin.of(lambda context: context.seed).build(Context(seed=5)) == 5
    assert Plugin.of(partial(lambda depth: depth, depth=2)).build(Context()) == 2


def test_only_a_static_method_with_the_right_parameters_is_a_member():
    class Checked:
        check = staticmethod(lambda options: "checked")

    class Heir(Checked): ...

    class Rebuilt(Checked):
        def __init__(self): ...

    class Unrelated:
        def check(self, options): ...

    assert Plugin.of(Heir).member("check", "options")({}) == "checked"
    assert not Plugin.of(Checked).member("check", "options", "track")
    assert not Plugin.of(Rebuilt).member("check", "options") and not Plugin.of(Unrelated).member("check", "options")


@pytest.mark.parametrize(
    ("old", "new", "moves"),
    [("K, made = 3", "K, made = 4", 1), ("[K]", "[-K]", 1), ("brief", "bold", 1), ("3, 0", "3, 9\n\n", 0)],
)
def test_the_digest_of_a_typed_class_follows_its_code_and_not_its_state(old, new, moves):
    before, after = (Plugin.of(typed(text)).source_digest() for text in (AT_A_PROMPT, AT_A_PROMPT.replace(old, new)))
    assert (before != after) == moves


def test_the_digest_follows_imports_base_classes_and_templates(tmp_path):
    ours = shutil.copytree(Path(emem_agent.__file__).parent, tmp_path / "emem_agent")
    (tmp_path / "mine.py").write_text("import tools\nfrom emem_agent.emem import EMem\nclass Mine(EMem): ...\n")
    (tmp_path / "tools.py").touch()
    digests = [digest_in_a_new_process("mine:Mine", tmp_path)]
    for path in tmp_path / "plots.py", tmp_path / "tools.py", ours / "actor.py", ours / "prompts/act.jinja":
        with path.open("a") as file:
            file.write("\n# Edited.\n")
        digests.append(digest_in_a_new_process("mine:Mine", tmp_path))
    assert digests[0] == digests[1] and len(set(digests)) == 4


def test_a_typed_class_is_pickled_whole_or_the_cause_is_named():
    assert pickle.loads(pickle.dumps(Plugin.of(typed(AT_A_PROMPT)))).load().prompt == "Be brief."
    with pytest.raises(InputError, match="workers=0"):
        pickle.dumps(Plugin.of(partial(dict, lines=(line for line in ""))))


def test_an_entry_point_outranks_only_a_newly_built_in_name(tmp_path, monkeypatch):
    (package := tmp_path / "mine-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[things]\nold = builtins:list\nnew = builtins:list\n")
    monkeypatch.syspath_prepend(tmp_path)
    built_in = dict.fromkeys(("old", "new"), "builtins:dict")
    find = partial(find_plugin, option="thing", built_in=built_in, group="things", methods=(), outranked=["new"])
    assert (find("old").load(), find("new").load()) == (dict, list)
