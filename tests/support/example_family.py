"""The family that docs/families.md teaches with, read from that page."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/families.md").read_text()
SECTION = PAGE[PAGE.index("## Adding a family") : PAGE.index("## Turning the difficulty")]
FAMILY, TEST = re.findall(r"```python\n(.*?)```", SECTION, re.S)

LAST_SEEN_IS_RIGHT = "story.places()", "sorted(story.places(), key=story.visits, reverse=True)"


def altered(*changes):
    """Its source, with each (old, new) text replaced."""
    source = FAMILY
    for old, new in changes:
        assert old in source, old
        source = source.replace(old, new)
    return source
