"""JSON with one part changed, for property tests of its readers."""

import json
from functools import reduce
from operator import getitem

from hypothesis import strategies as st

ODD = [None, "", "Sofa|+1.00|-2.00", "D1:" + "9" * 5000, 7, 0, -3.5, 1e300, float("nan"), True]
ODD += [[], [None], {}, {"a": {}}]


def changed(content, path, value):
    reduce(getitem, path[:-1], content)[path[-1]] = value
    return content


def paths(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [found for key, one in inner for found in [(*path, key), *paths(one, (*path, key))]]


def damaged(content):
    """Copies of `content`, each with one odd value at any depth."""
    text = json.dumps(content)
    return st.builds(
        changed, st.builds(json.loads, st.just(text)), st.sampled_from(paths(content)), st.sampled_from(ODD)
    )
