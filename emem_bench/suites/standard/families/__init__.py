"""The four families. Each is one file with a function that writes a pair's script for one of its variants.

Twins are made by exchanging two names in one script. So whatever does not depend on which thing is which (how often a
place is visited, what comes last, how long a block is) is the same in both, and can favour neither answer.
"""

from collections.abc import Callable
from dataclasses import dataclass

from emem_bench.suites.standard.families import dynamic, generalization, interaction, passive
from emem_bench.suites.standard.script import Script
from emem_bench.suites.standard.setting import Setting

LONGEST_HISTORY = 10_000


@dataclass(frozen=True)
class StandardFamily:
    write: Callable[[Setting, str], Script]
    variants: tuple[str, ...]
    shortest: int  # The least history in which every variant fits.
    usual: int  # The median history when none is asked for.
    gap: float  # The share of the history that should follow the last deciding fact.


FAMILIES = {
    "passive": StandardFamily(passive.write, passive.VARIANTS, 32, 80, 0.69),
    "dynamic": StandardFamily(dynamic.write, dynamic.VARIANTS, 32, 84, 0.76),
    "interaction": StandardFamily(interaction.write, interaction.VARIANTS, 32, 80, 0.71),
    "generalization": StandardFamily(generalization.write, generalization.VARIANTS, 56, 110, 0.52),
}
