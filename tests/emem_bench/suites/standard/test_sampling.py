from collections import Counter
from dataclasses import replace

import pytest

from emem_bench.datasets.sources import Offer
from emem_bench.suites.standard.families import FAMILIES
from emem_bench.suites.standard.recipe import Recipe
from emem_bench.suites.standard.sampling import sample_pair
from scene_builder.backends import open_backend


class Asked(Exception):
    """Carries the variant of the first script that a family is asked for."""


def write(setting, variant):
    raise Asked(variant)


@pytest.mark.parametrize("sources", [1, 2, 3])
def test_each_source_of_homes_gets_every_variant(sources, monkeypatch):
    variants = FAMILIES["passive"].variants[:2] if sources == 2 else FAMILIES["passive"].variants[:3]
    monkeypatch.setitem(FAMILIES, "passive", replace(FAMILIES["passive"], variants=variants, write=write))
    recipe, due = Recipe(homes=("ithor",) * sources), []
    for number in range(sources * len(variants)):
        with pytest.raises(Asked) as asked:
            sample_pair(recipe, f"passive-{number:05d}", iter(Offer("test")), open_backend(), Counter(), bool)
        due.append(asked.value.args[0])
    assert all(sorted(due[source::sources]) == sorted(variants) for source in range(sources))
    assert sources > 1 or due == list(variants)
