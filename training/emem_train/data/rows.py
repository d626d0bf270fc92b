"""A row of supervision: one prompt of the agent, and the reply that a teacher gave. Rows are stored as Parquet."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from emem_agent import Prompt, Track
from emem_agent.actor import Plan
from emem_agent.emem import Query, Write
from emem_agent.limits import open_picture
from emem_agent.models import chat_messages, prompt_images

Kind = Literal["write", "query", "act"]
Decision = Write | Query | Plan
REPLIES: dict[Kind, type[Decision]] = {"write": Write, "query": Query, "act": Plan}
KINDS = tuple(REPLIES)

_BLOCKS = pa.list_(pa.struct({"type": pa.string(), "text": pa.string()}))
_IMAGES = pa.list_(pa.struct({"bytes": pa.binary(), "path": pa.string()}))
# With this, the `datasets` library decodes the column as images.
_FEATURES = {"info": {"features": {"images": {"feature": {"_type": "Image"}, "_type": "List"}}}}


@dataclass(frozen=True)
class Row:
    """`case` says what the row teaches, such as `nothing` or `recovery`. `step` is the latest that the prompt shows."""

    kind: Kind
    case: str
    episode: str
    step: int
    prompt: Prompt
    completion: str


def completion_of(decision: Decision) -> str:
    return decision.model_dump_json(exclude_defaults=True)


def to_parquet(rows: Sequence[Row], track: Track) -> bytes:
    """The layout of trl's prompt-completion datasets. Each row is a row group, so that one can be read alone."""
    vision = track == "vision"
    turns = pa.list_(pa.struct({"role": pa.string(), "content": _BLOCKS if vision else pa.string()}))
    columns = {"kind": pa.string(), "case": pa.string(), "episode": pa.string(), "step": pa.int32()}
    columns |= {"max_tokens": pa.int32(), "prompt": turns, "completion": turns}
    # trl takes any dataset with this column for a vision dataset, which it would not give to a text model.
    schema = pa.schema(columns | {"images": _IMAGES}, {"huggingface": json.dumps(_FEATURES)}) if vision else columns
    table = pa.Table.from_pylist([_record(row, vision) for row in rows], pa.schema(schema))
    file = io.BytesIO()
    pq.write_table(table, file, row_group_size=1, compression="zstd", use_dictionary=False, write_statistics=False)
    return file.getvalue()


def _record(row: Row, vision: bool) -> dict[str, Any]:
    content = [{"type": "text", "text": row.completion}] if vision else row.completion
    return {
        "kind": row.kind,
        "case": row.case,
        "episode": row.episode,
        "step": row.step,
        "max_tokens": row.prompt.max_tokens,
        "prompt": chat_messages(row.prompt, REPLIES[row.kind], vision=vision),
        "completion": [{"role": "assistant", "content": content}],
        "images": [{"bytes": _png(image), "path": None} for image in prompt_images(row.prompt)],
    }


def _png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=3)
    return file.getvalue()


def from_record(record: dict[str, Any]) -> Row:
    """Its prompt's system text holds the schema already. Pixels are decoded only when they are first read."""
    images = (open_picture(image["bytes"], "an image") for image in record.get("images", ()))
    *system, user = (_blocks(turn["content"]) for turn in record["prompt"])
    parts = tuple(next(images) if block["type"] == "image" else block["text"] for block in user)
    prompt = Prompt(record["kind"], system[0][0]["text"] if system else "", parts, record["max_tokens"])
    completion = _blocks(record["completion"][0]["content"])[0]["text"]
    return Row(record["kind"], record["case"], record["episode"], record["step"], prompt, completion)


def _blocks(content: str | list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content
