import pytest

from emem_agent import InputError
from emem_agent.emem import EMem
from toy_home import ScriptedModel, ToyHome, never


def run(folder, instruction="Go."):
    model = ScriptedModel(act={"actions": ["done"]})
    home = ToyHome().do("goto porch")
    home.run(EMem, instruction, never, model=model, track="vision", options={"prompts": str(folder)})
    return home, model


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_users_template_replaces_only_its_own_prompt(tmp_path, encoding, newline):
    template = "Sé breve.\n---\nA {{ show(task.now.image) }} {{ task.instruction }}\n"
    (tmp_path / "act.jinja").write_text(template, encoding, newline=newline)
    home, model = run(tmp_path, "{{ 1 + 1 }}\n---\nGo.")
    (act,) = model.asked("act")
    assert (act.system, act.parts) == ("Sé breve.", ("A", home.steps[0].image, "{{ 1 + 1 }}\n---\nGo."))
    assert "household robot" in model.asked("write")[0].system


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("acts.jinja", b"a\n---\nb", "Did you mean 'act.jinja'"),
        ("act.txt", b"a\n---\nb", "holds none of act.jinja"),
        ("act.jinja", b"a", "needs a line ---"),
        ("act.jinja", b"a\n---\n\n{% if %}", "act.jinja, line 4"),
        ("act.jinja", "a\n---\ncafé".encode("latin-1"), "as UTF-8"),
        ("act.jinja", b"a\n---\n{{ taks }}", "act.jinja: 'taks' is undefined"),
        ("act.jinja", b"{{ show(task.now.image) }}\n---\nb", "an image must come after"),
    ],
)
def test_a_bad_template_is_named_with_its_fault(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        run(tmp_path)
