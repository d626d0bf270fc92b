"""Replies a second of an hf/ model at 16 threads, against one `generate` call after another in float32.

Run `python eval/speed/batching.py` in a clone, with OMP_NUM_THREADS=1 for figures of one core. It exits with 1 if the
gain in CPU time is under 3. The prompts are 150 to 700 tokens of random words, so no two share a beginning, and the
replies are cut at 5 to 150 tokens. One thread is slow, so it answers one prompt of each size, and the batch answers
each size several times with other words.
"""

import argparse
import random
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
import transformers

from emem_agent import Prompt
from emem_agent.models import ModelSpec, Request, connect, load_processor
from emem_agent.models.processors import encode

THREADS, LEAST_GAIN = 16, 3
SIZES = ((150, 5), (700, 25), (330, 60), (520, 150))  # Tokens of prompt, and of reply.
WORDS = "mug book table shelf kitchen drawer red blue open closed sofa lamp key towel plate left right top"


def prompts(rounds: int) -> list[Prompt]:
    chance = random.Random(0)
    ask = "\nCount from 1 to 200, with commas: 1, 2, 3,"  # So that each reply runs to its limit.
    return [
        Prompt("act", "", (" ".join(chance.choices(WORDS.split(), k=length - 50)) + ask,), max_tokens=limit)
        for length, limit in SIZES * rounds
    ]


def measure(
    name: str, answer: Callable[[Prompt], Any], asked: Sequence[Prompt], threads: int
) -> tuple[float, list[Any]]:
    """CPU seconds a reply, and the replies, each as its text and its number of tokens."""
    answer(Prompt("act", "", (f"Warm up for {name}.",), max_tokens=2))
    cpu, wall = time.process_time(), time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        replies = list(pool.map(answer, asked))
    cpu, wall, count = time.process_time() - cpu, time.perf_counter() - wall, len(asked)
    tokens = sum(length for _, length in replies) / count
    print(f"{name:28}{count:8}{tokens:9.1f}{count / cpu:12.2f}{count / wall:12.2f}", flush=True)
    return cpu / count, replies


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a text model")
    parser.add_argument("--rounds", type=int, default=8, help="times that each size is asked of the batch")
    parser.add_argument("--dtype", default="auto", help="of the hf/ model, as in model.dtype")
    given = parser.parse_args()
    asked, tokenizer = prompts(given.rounds), load_processor(given.model)
    model: Any = transformers.AutoModelForCausalLM.from_pretrained(given.model, dtype=torch.float32)
    client = connect(ModelSpec.parse(f"hf/{given.model}", None, {"device": "cpu", "dtype": given.dtype}))

    def plain(prompt: Prompt) -> tuple[str, int]:
        inputs = encode(tokenizer, prompt)
        with torch.inference_mode():
            tokens = model.generate(**inputs, max_new_tokens=prompt.max_tokens, do_sample=False)
        written = tokens[0, inputs["input_ids"].shape[1] :]
        return tokenizer.decode(written, skip_special_tokens=True), len(written)

    def ours(prompt: Prompt) -> tuple[str, int]:
        reply = client.send(Request(prompt))
        return reply.text, reply.completion_tokens

    print(f"{'':28}{'replies':>8}{'tokens':>9}{'a CPU s':>12}{'a second':>12}")
    before, _ = measure("generate, float32, in turn", plain, asked[: len(SIZES)], 1)
    single, alone = measure("hf/, 1 thread", ours, asked[: len(SIZES)], 1)
    client = connect(client.spec)  # The first would remember its replies.
    shared, together = measure(f"hf/, {THREADS} threads", ours, asked, THREADS)
    same = sum(one == other for one, other in zip(alone, together, strict=False))
    print(f"gain: {before / shared:.1f} times generate (limit {LEAST_GAIN}), {single / shared:.1f} times 1 thread")
    print(f"{same} of {len(alone)} replies are the same alone and in the batch")
    return int(before / shared < LEAST_GAIN)


if __name__ == "__main__":
    sys.exit(main())
