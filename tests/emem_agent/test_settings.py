import pytest
from pydantic import BaseModel, Field

from emem_agent import InputError
from emem_agent.settings import read_options, read_settings


class Asked(BaseModel, extra="forbid"):
    agent: str = Field(description="name one")
    seed: int = 0
    options: dict[str, int] = {}


def test_later_layers_win_and_options_merge_by_key():
    file = {"agent": "a", "seed": 1, "options": {"budget": 1, "model": {"retries": 2}}}
    asked = read_settings(Asked, [("f:", file), (None, {"seed": None, "options": {"budget": 3}})], none_unsets=True)
    assert asked == Asked(agent="a", seed=0, options={"budget": 3, "model.retries": 2})


@pytest.mark.parametrize(
    ("file", "own", "message"),
    [
        ({}, {}, "`agent`: name one"),
        ({"agnet": "a"}, {}, "f: agnet: no such setting. Did you mean 'agent'?"),
        ({"agent": "a", "seed": None}, {}, "f: seed: it is empty"),
        ({"agent": "a", "seed": 1}, {"seed": "x"}, "`seed`: Input"),
        ({"agent": "a", "options": {"k": "x"}}, {"options": {"j": 1}}, "f: options.k: Input"),
        ({"agent": "a", "options": {"k": 1}}, {"options": {"j": "x"}}, "`options` j: Input"),
        ({"agent": "a", "options": 3}, {}, "f: options: give a mapping"),
    ],
)
def test_an_error_names_who_gave_the_setting(file, own, message):
    with pytest.raises(InputError) as error:
        read_settings(Asked, [("f:", file), (None, own)])
    assert str(error.value).startswith(message)


def test_an_owner_reads_only_the_options_with_its_prefix():
    assert read_options(Asked, {"m.agent": "a", "other": "1"}, "it", "m.").agent == "a"
    with pytest.raises(InputError, match=r"`options` m\.sed: it has no such option\. Did you mean 'm\.seed'"):
        read_options(Asked, {"m.sed": "1"}, "it", "m.")
