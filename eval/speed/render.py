"""Times the renderers on generated histories and on a life. docs/rendering.md gives the method.

python eval/speed/render.py                   against MuJoCo on Mesa, one thread each
python eval/speed/render.py --against FOLDER  against the CPU renderer of another checkout, whose frames are compared
python eval/speed/render.py --gpu             the OpenGL renderer, on this machine's graphics card
python eval/speed/render.py --memory          the peak memory of a worker that sees many homes
"""

import argparse
import json
import os
import platform
import resource
import statistics
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from random import Random

from llvmlite.binding import get_host_cpu_name
from numba.core import config
from render_checkout import Checkout

from emem_bench.datasets.sources import Sources
from emem_bench.suites.life.recipe import LifeRecipe
from emem_bench.suites.standard.recipe import Recipe
from emem_bench.suites.standard.sampling import sample_pair
from scene_builder.backends import open_backend
from scene_builder.errors import SceneInputError
from scene_builder.homes import ithor
from scene_builder.render.cpu.lanes import FEATURES
from scene_builder.render.reference import ReferenceRenderer, warm_up
from scene_builder.render.scene import FRAME_SIZE, Scene, Stage
from scene_builder.staging import Staging
from scene_builder.world.furnishing import Furnisher
from scene_builder.world.state import State, snapshot

Figures = dict[str, float | str]
LEAST_AGREEMENT = 0.95  # Below this the peer is not drawing our scenes, and a ratio would mean nothing.
VECTORS = ("sse2", "sse4.2", "avx", "avx2", "avx512f", "neon", "sve")
TURN = 8  # Frames that one checkout draws before the other, so that both meet the same load on the machine.


def processor() -> Figures:
    """`compiled_for` and `vector_instructions` follow NUMBA_CPU_NAME and NUMBA_CPU_FEATURES."""
    lines = info.read_text().splitlines() if (info := Path("/proc/cpuinfo")).exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    listed = [name for name in VECTORS if f"+{name}" in FEATURES]
    return {
        "processor": f"{names[0] if names else platform.processor() or platform.machine()} ({get_host_cpu_name()})",
        "compiled_for": config.CPU_NAME or get_host_cpu_name(),
        "vector_instructions": " ".join(listed) or f"those that {config.CPU_NAME} implies",
    }


def histories(count: int, seed: int) -> Iterator[list[Scene]]:
    """One twin of each pair, since the other would be drawn almost for free."""
    recipe = Recipe.model_validate({"episodes": 2 * count, "seed": seed, "split": "train"})
    sources = Sources(recipe)
    for name, turn in recipe.pairs().items():
        pair = sample_pair(recipe, name, iter(sources.offer(*turn)), open_backend(), Counter(), lambda: None)
        if pair is None:
            sys.exit(f"{name} could not be generated. Try another --seed.")
        episode = pair.twins[0]
        staging = Staging(episode.home)
        yield [staging.scene(snapshot(episode.home, outcome.state)) for outcome in episode.replay()]


def life(days: int, seed: int) -> list[Scene]:
    """Every step of one life's history. Its camera sways, so hardly any view comes twice."""
    recipe = LifeRecipe.model_validate({"lives": 2, "days": days, "seed": seed, "split": "val"})
    [(name, turn)] = recipe.pairs().items()
    homes = iter(Sources(recipe).offer(*turn))
    lived = recipe.sampler().sample(name, homes, open_backend(), Counter(), lambda: None).twins[0]
    staging = Staging(lived.home)
    return [staging.scene(snapshot(lived.home, lived.shown(*step))) for step in enumerate(lived.replay())]


def episodes(count: int, days: int, seed: int) -> Iterator[tuple[str, list[Scene]]]:
    yield from (("history", history) for history in histories(count, seed))
    yield "life", life(days, seed)


def against_checkout(root: Path, count: int, days: int, seed: int) -> Figures:
    spent: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    frames, differing = Counter[str](), 0
    with closing(Checkout(Path(__file__).resolve().parents[2])) as ours, closing(Checkout(root.resolve())) as theirs:
        for suite, scenes in [
            *(("history", history) for history in histories(count, seed)),
            ("life", life(days, seed)),
        ]:
            ours.load(scenes)
            theirs.load(scenes)
            every, views = [*range(len(scenes))], {(scene.stage, scene.camera): n for n, scene in enumerate(scenes)}
            jobs = [(suite, "draw", every), (f"ids_{suite}", "pixels", every)]
            for name, work, indices in [("cold", "cold", [*views.values()])] * (suite == "history") + jobs:
                frames[name] += len(indices)
                for start in range(0, len(indices), TURN):
                    own, other = (side.time(work, indices[start : start + TURN]) for side in (ours, theirs))
                    spent[name][0] += own[0]
                    spent[name][1] += other[0]
                    differing += sum(a != b for a, b in zip(own[1], other[1], strict=True))
    figures: Figures = {"compared": frames.total(), "differing": differing}
    for name, (own_seconds, other_seconds) in spent.items():
        figures |= {
            f"{name}_frames": frames[name],
            f"{name}_fps": round(frames[name] / own_seconds, 1),
            f"other_{name}_fps": round(frames[name] / other_seconds, 1),
            f"{name}_ratio": round(other_seconds / own_seconds, 2),
        }
    return figures


def cpu_seconds(work: Callable[[Scene], object], scenes: list[Scene]) -> float:
    started = time.process_time()
    for scene in scenes:
        work(scene)
    return time.process_time() - started


def against_mujoco(count: int, days: int, seed: int) -> Figures:
    # Read when the libraries load. With no threads of its own, Mesa draws on the caller's.
    os.environ.update(MUJOCO_GL="egl", LIBGL_ALWAYS_SOFTWARE="1", LP_NUM_THREADS="0")
    try:
        import mujoco
        from mujoco_renderer import MujocoRenderer
        from OpenGL import GL

        context = mujoco.GLContext(FRAME_SIZE, FRAME_SIZE)
        context.make_current()
    except (ImportError, AttributeError, RuntimeError) as error:
        sys.exit(f"MuJoCo cannot start: {error}. It needs `pip install mujoco`, and Mesa with EGL.")
    driver = GL.glGetString(GL.GL_RENDERER).decode()
    if "llvmpipe" not in driver:
        sys.exit(f"MuJoCo would draw on {driver}, not on the CPU. Set MUJOCO_EGL_DEVICE_ID to Mesa's software device.")

    seconds: defaultdict[str, float] = defaultdict(float)
    frames, agreements, triangles, worker = Counter[str](), [], [], ReferenceRenderer()
    for suite, history in episodes(count, days, seed):
        rooms: defaultdict[Stage, list[Scene]] = defaultdict(list)
        for scene in history:
            rooms[scene.stage].append(scene)
            triangles.append(sum(len(i.mesh.triangles) for i in (*scene.stage.instances, *scene.movers, *scene.held)))
        for scenes in rooms.values():
            with closing(MujocoRenderer(scenes, FRAME_SIZE)) as peer:
                peer.draw(scenes[0])  # Mesa compiles its shaders.
                ours, seen = ReferenceRenderer(), set()
                for scene in scenes:
                    before = peer.seconds
                    agreements.append(float((peer.draw(scene).ids == ours.ids(scene)).mean()))
                    seconds[f"mujoco_{suite}"] += peer.seconds - before
                    if suite == "history" and scene.camera not in seen:
                        seen.add(scene.camera)
                        seconds["mujoco_cold"] += peer.seconds - before
                        seconds["cold"] += cpu_seconds(ReferenceRenderer().draw, [scene])
                frames["cold"] += len(seen)
        frames[suite] += len(history)
        seconds[suite] += cpu_seconds(worker.draw, history)
        seconds[f"ids_{suite}"] += cpu_seconds(worker.pixels, history)
    context.free()
    if (agreement := statistics.mean(agreements)) < LEAST_AGREEMENT:
        sys.exit(f"MuJoCo agreed on only {agreement:.1%} of ids.")
    return {
        "peer": f"MuJoCo {mujoco.__version__} on {driver}",
        "histories": count,
        "frames": frames["history"],
        "views": frames["cold"],
        "life_frames": frames["life"],
        "mean_triangles": round(statistics.mean(triangles)),
        "id_agreement": round(agreement, 4),
        **{f"{name}_fps": round(frames[name.split("_")[-1]] / spent, 1) for name, spent in seconds.items()},
        **{f"{name}_ratio": round(seconds[f"mujoco_{name}"] / seconds[name], 2) for name in frames},
    }


def on_gpu(count: int, seed: int) -> Figures:
    try:
        from scene_builder.render.gl.egl import is_software
        from scene_builder.render.gl.renderer import GpuRenderer

        gpu = GpuRenderer()
    except (ImportError, SceneInputError) as error:
        sys.exit(f"--gpu: {error}")
    reference, seconds, agreements, errors = ReferenceRenderer(), 0.0, [], []
    for history in histories(count, seed):
        for scene in history:  # This also uploads the meshes.
            drawn, expected = gpu.draw(scene), reference.draw(scene)
            agreements.append(float((drawn.ids == expected.ids).mean()))
            errors.append(float(abs(drawn.rgb.astype(int) - expected.rgb).mean()))
        started = time.perf_counter()
        for scene in history:
            gpu.draw(scene)
        seconds += time.perf_counter() - started
    return {
        "driver": gpu.driver,
        "hardware": not is_software(gpu.driver),
        "frames": len(agreements),
        "fps": round(len(agreements) / seconds, 1),
        "id_agreement": round(statistics.mean(agreements), 5),
        "worst_id_agreement": round(min(agreements), 5),
        "mean_colour_error": round(statistics.mean(errors), 2),
    }


def peak_memory(count: int, seed: int) -> Figures:
    """Furnishes and draws homes that go through all the iTHOR rooms in turn, so that a worker's scene caches fill."""
    figures: Figures = {}
    renderer, rng = ReferenceRenderer(), Random(seed)
    for done in range(1, count + 1):
        rooms = [f"FloorPlan{first + done % 30}" for first in ithor.FIRST_NUMBERS.values()]
        furnisher = Furnisher(ithor.home_of(rooms), rng)
        furnisher.fill()
        home = furnisher.home
        staging = Staging(home)
        for index, place in enumerate(home.places):
            scene = staging.scene(snapshot(home, State(place.name, furnisher.spots)))
            renderer.pixels(scene)
            if index % 4 == 0:
                renderer.draw(scene)
        if done in (count // 4, count // 2, count):
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            figures[f"megabytes_after_{done}_homes"] = peak >> (20 if sys.platform == "darwin" else 10)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--against", type=Path, metavar="FOLDER", help="the root of another checkout")
    mode.add_argument("--gpu", action="store_true")
    mode.add_argument("--memory", action="store_true")
    parser.add_argument("--histories", type=int, help="each in a home of its own (default: 8, or 60 with --memory)")
    parser.add_argument("--days", type=int, default=3, help="of the life (default: 3)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if options.histories is not None and options.histories < 1:
        parser.error("--histories must be at least 1")
    if not 2 <= options.days <= 60:
        parser.error("--days must be from 2 to 60")
    if options.against and not (options.against / "scene_builder/render/reference.py").is_file():
        parser.error(f"--against: {options.against} is not the root of a checkout of emem-bench")
    warm_up()
    figures, count = processor(), options.histories or (60 if options.memory else 8)
    if options.against:
        figures |= against_checkout(options.against, count, options.days, options.seed)
    elif options.gpu or options.memory:
        figures |= (on_gpu if options.gpu else peak_memory)(count, options.seed)
    else:
        figures |= against_mujoco(count, options.days, options.seed)
    print(json.dumps(figures) if options.json else "\n".join(f"{name}: {value}" for name, value in figures.items()))


if __name__ == "__main__":
    main()
