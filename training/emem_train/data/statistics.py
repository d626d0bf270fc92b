"""What a folder of rows holds."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median
from typing import Any

from emem_agent.models import prompt_images
from emem_train.data.labels import text_of
from emem_train.data.rows import KINDS, REPLIES
from emem_train.data.supervision import Shard, Supervision


def counts_of(shards: Sequence[Shard]) -> dict[str, Any]:
    """From the manifest alone. A rollout is one task."""
    cases = sum((Counter(shard.cases) for shard in shards), Counter[str]())
    kinds: dict[str, dict[str, int]] = {kind: {} for kind in KINDS}
    for name, count in sorted(cases.items()):
        kind, _, case = name.partition(": ")
        kinds[kind][case] = count
    rollouts, won = sum(shard.rollouts for shard in shards), sum(shard.won for shard in shards)
    return {"rows": cases.total(), "kinds": kinds, "rollouts": rollouts, "successful": won}


def row_statistics(supervision: Supervision) -> dict[str, Any]:
    """Reads every row. `fields` counts the rows whose reply, or one of whose notes, has each field."""
    replies, fields = defaultdict[str, Counter[str]](Counter), defaultdict[str, Counter[str]](Counter)
    prompts, frames = defaultdict[str, list[int]](list), Counter[str]()
    for row in (stored.read() for stored in supervision):
        reply = REPLIES[row.kind].model_validate_json(row.completion).model_dump(exclude_defaults=True)
        fields[row.kind].update({name for part in reply.get("notes", [reply]) for name in part} - {"step"})
        replies[row.kind][row.completion] += 1
        prompts[row.kind].append(len(text_of(row.prompt)))
        frames[row.kind] += len(prompt_images(row.prompt))
    counts, settings = counts_of(supervision.shards), supervision.settings
    kinds = {
        kind: {
            "rows": some.total(),
            "distinct_replies": len(some),
            "commonest_share": max(some.values()) / some.total(),
            "median_prompt": median(prompts[kind]),
            "median_reply": median(map(len, some.elements())),
            "frames": frames[kind],
            "cases": counts["kinds"][kind],
            "fields": dict(fields[kind].most_common()),
        }
        for kind, some in replies.items()
    }
    about = {name: settings.get(name) for name in ("track", "split", "options", "teacher", "student")}
    return about | {"pairs": len(supervision.shards), "rows": counts["rows"], "kinds": kinds}
