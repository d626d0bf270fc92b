"""`eval --dry-run` against real runs, on a loopback server that counts with a real tokenizer and takes 200 ms a call.

Run `python eval/speed/estimate.py` in a clone; it downloads SmolLM2's tokenizer. The scripted model never gives a valid
action, so it makes the calls of `most`. `likely` is then taken after a trial of 8 episodes, for the 24 that are left.
"""

import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import emem_eval
from emem_eval.runner.estimate import estimate
from emem_eval.runner.evaluation import evaluate
from emem_eval.runner.resources import Resources
from emem_eval.runner.settings import Evaluation

EPISODES, TRIAL, LATENCY = 32, 8, 0.2


def main() -> None:
    sys.path.append(str(Path(__file__).parents[2] / "tests" / "support"))
    serving, wander = import_module("model_server"), import_module("runs").wander
    tokenizer = Tokenizer.from_file(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json"))
    server = serving.ModelServer(wander, latency=LATENCY, count=lambda r: len(tokenizer.encode(serving.text_of(r))))
    with tempfile.TemporaryDirectory() as scratch, server:
        dataset, resources = emem_eval.generate(Path(scratch, "data"), episodes=EPISODES), Resources()
        for agent in "emem", "full-context":
            asked = Evaluation(agent=agent, track="captioned", model="openai/test", base_url=server.url)
            out = Path(scratch, agent)
            most = estimate(dataset, asked, out, resources)["most"]
            trial = evaluate(dataset, asked.model_copy(update={"limit": TRIAL}), out)["usage"]
            likely, start = estimate(dataset, asked, out, resources)["likely"], time.perf_counter()
            whole = evaluate(dataset, asked, out)["usage"]
            rest = {name: whole[name] - trial[name] for name in whole} | {"seconds": time.perf_counter() - start}
            print(f"{agent}: estimate over real")
            for title, foretold, real, names in (
                ("most, with no trial", most, whole, ("calls", "prompt_tokens")),
                ("likely, after the trial", likely, rest, ("calls", "prompt_tokens", "completion_tokens", "seconds")),
            ):
                print(f"  {title:25}" + "  ".join(f"{name} {foretold[name] / real[name]:.2f}" for name in names))


if __name__ == "__main__":
    main()
