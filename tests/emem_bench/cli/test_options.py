import pytest

from emem_agent import InputError
from emem_bench.cli.options import executor, key_values, with_bare_ray


@pytest.mark.parametrize("rest", [[], ["--json"], ["data"], ["org/name@v1"], ["runs/a:1"]])
def test_ray_alone_takes_nothing_that_follows(rest):
    assert with_bare_ray(["eval", "--ray", *rest]) == ["eval", "--ray=", *rest]


@pytest.mark.parametrize("address", ["auto", "head:6379", "10.0.0.1:6379", "[::1]:6379", "ray://head:10001"])
def test_ray_keeps_its_address(address):
    assert with_bare_ray(["--ray", address, "data"]) == ["--ray", address, "data"]


def test_an_options_value_may_hold_an_equals_sign():
    assert key_values(["a=b=c", " d ="]) == {"a": "b=c", "d": ""}


def test_ray_that_is_not_installed_names_its_extra(monkeypatch):
    monkeypatch.setattr("emem_agent.extras.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"\.\[ray\]"):
        executor(1, ray="")
