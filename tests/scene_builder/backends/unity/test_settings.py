from importlib.metadata import PackageNotFoundError

import pytest

from scene_builder.backends.unity import settings
from scene_builder.backends.unity.settings import UnitySettings, require_client
from scene_builder.errors import SceneInputError


@pytest.mark.skipif("sys.platform != 'linux'")
def test_the_default_is_the_clients_own_cloud_rendering_build():
    options = UnitySettings.from_environment({}).controller_options()
    assert options["platform"] == "CloudRendering"
    assert {"branch", "commit_id", "headless", "local_executable_path"}.isdisjoint(options)


def test_builds_and_platforms_have_renderer_names_of_their_own(tmp_path):
    (tmp_path / "thor").touch(0o755)
    choices = [{"EMEM_UNITY_PLATFORM": name} for name in ("cloudrendering", "Linux64")]
    choices.append({"EMEM_UNITY_BUILD": str(tmp_path / "thor")})
    assert len({UnitySettings.from_environment(choice).renderer for choice in choices}) == 3


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("BUILD", "missing", "no such file"),
        ("BUILD", ".", "a folder"),
        ("BUILD", "plain", "not executable"),
        ("PLATFORM", "WebGL", "CloudRendering"),
        *(("STEP_SECONDS", value, "give seconds") for value in ("soon", "0", "-1", "nan", "inf")),
        ("START_SECONDS", "5m", "give seconds"),
    ],
)
def test_a_wrong_variable_is_named_with_its_cause(name, value, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plain").touch(0o644)
    with pytest.raises(SceneInputError, match=f"EMEM_UNITY_{name}.*{cause}"):
        UnitySettings.from_environment({f"EMEM_UNITY_{name}": value})


@pytest.mark.parametrize(("installed", "said"), [(None, "not installed"), ("4.3.0", "4.3.0 is installed")])
def test_only_the_one_client_will_do(installed, said, monkeypatch):
    def version(name):
        if installed is None:
            raise PackageNotFoundError(name)
        return installed

    monkeypatch.setattr(settings, "version", version)
    with pytest.raises(SceneInputError, match=f"{said}.*pip install"):
        require_client()
