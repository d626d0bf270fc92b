"""Every built-in family inherits the contract, as a user's does."""

from emem_bench.suites.life.family import built_in, find_family
from emem_bench.testing import FamilyContract

for name in built_in():
    title = f"Test{name.capitalize()}"
    globals()[title] = type(title, (FamilyContract,), {"family": find_family(name)[1].load()})
