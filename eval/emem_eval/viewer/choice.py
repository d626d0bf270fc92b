"""Which pairs a page shows."""

from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import pair_of
from emem_eval.runner.selection import select
from emem_eval.runner.settings import Scope


def pairs_to_show(dataset: Dataset, scope: Scope) -> list[str]:
    """Families take turns. The limit is left to the caller."""
    return list(dict.fromkeys(map(pair_of, select(dataset, scope.model_copy(update={"limit": None})))))
