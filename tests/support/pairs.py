"""Pairs of every variant, made in this process."""

import gc
from functools import cache
from random import Random
from types import ModuleType

from emem_bench.env.opening import open_environment
from emem_bench.suites.standard.families import FAMILIES
from emem_bench.suites.standard.sampling import stage_pair
from emem_bench.suites.standard.script import Rejected
from emem_bench.suites.standard.setting import Setting
from scene_builder.backends import open_backend
from scene_builder.homes import ithor

VARIANTS = [(name, variant) for name, family in FAMILIES.items() for variant in dict.fromkeys(family.variants)]


def attempt_pair(name, family, variant, setting, length, backend):
    return stage_pair(name, family, FAMILIES[family].write(setting, variant), setting, length, backend, lambda: None)


@cache
def pair_of(family, variant, length=None):
    backend, reasons = open_backend(), []
    for seed in range(200):
        setting = Setting(ithor.compose(Random(seed // 40), "test"), Random(seed), "test", backend.capabilities)
        try:
            return attempt_pair(f"{family}-00000", family, variant, setting, length or 64, backend)
        except Rejected as reason:
            reasons.append(str(reason))
    raise AssertionError(set(reasons))


def at_the_task(episode, track="captioned", **options):
    environment = open_environment(episode, open_backend(), track, **options)
    list(environment.history())
    return environment


def erred(environment):
    return any(move.memory_error for move in environment.moves)


def reachable(root):
    """Every object that attributes, arguments and closures lead to, short of classes and modules."""
    found, queue = {}, [root]
    while queue:
        thing = queue.pop()
        if id(thing) not in found and not isinstance(thing, type | ModuleType):
            found[id(thing)] = thing
            queue += gc.get_referents(thing)
    return found.values()
