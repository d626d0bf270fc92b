"""Turn runs of counter into stretches short enough to take in at a glance, with sinks and their taps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from scene_builder.boxes import Span, distance, divided, extent, gaps, part, shared
from scene_builder.geometry import Box
from scene_builder.homes.fronts import measured
from scene_builder.meshes.cabinetry_measures import TAP_LEDGE, basin
from scene_builder.world.home import Fixture

DEPTH = 0.62
LONGEST = 1.6
SHORTEST = 0.12


def without(run: Box, obstacles: Sequence[Box]) -> list[Box]:
    """What is left of a run when it stops at each appliance or other run that stands in it."""
    for xs, (back, front) in (extent(run, other) for other in obstacles):
        half = run.depth / 2
        if shared(xs, (-run.width / 2, run.width / 2)) > 0.004 and 0 < shared((back, front), (-half, half)) <= 0.15:
            run = part(run, z=(front, half) if back < -half else (-half, back))
    spans = [extent(run, other) for other in obstacles]
    taken = [xs for xs, zs in spans if shared(zs, (-run.depth / 2, run.depth / 2)) > 0.15]
    return [part(run, span) for span in gaps((-run.width / 2, run.width / 2), taken, SHORTEST)]


def stretches(run: Fixture, parts: Sequence[Fixture], sinks: Sequence[Fixture]) -> Iterator[Fixture]:
    """Cut a run at its sinks and then between cabinets. `parts` are the drawers and cabinets that it holds."""
    box = run.box
    whole = (-box.width / 2, box.width / 2)
    joints = sorted({*whole, *(edge for one in parts for edge in extent(box, one.box)[0] if abs(edge) < whole[1])})
    pieces: list[tuple[Span, Fixture]] = []
    for sink in sinks:
        centre = box.to_local(sink.box.x, sink.box.z)[0]
        free = gaps(whole, [span for span, _ in pieces], 0.45)
        for low, high in (span for span in free if span[0] <= centre <= span[1]):
            start, end = _snapped(centre - 0.42, joints, 0.14), _snapped(centre + 0.42, joints, 0.14)
            pieces.append(((low if start - low < 0.2 else start, high if high - end < 0.2 else end), sink))
    for gap in gaps(whole, [span for span, _ in pieces], 0.01):
        cuts = [gap[0], *(_snapped(end, joints, 0.25) for _, end in divided(gap, LONGEST)[:-1]), gap[1]]
        pieces += [((cuts[index], cuts[index + 1]), run) for index in range(len(cuts) - 1)]
    for span, origin in sorted(pieces, key=lambda piece: piece[0]):
        own = [one for one in parts if span[0] <= box.to_local(one.box.x, one.box.z)[0] < span[1]]
        piece = part(box, span)
        yield replace(origin, box=piece, variant=run.variant, fronts=measured(piece, own))


def tap_of(sink: Fixture, taps: Sequence[Fixture]) -> Fixture:
    """The faucet on the ledge behind a basin. It takes the id of the simulator's own, if one is near."""
    back = extent(sink.box, basin(sink))[1][0] - TAP_LEDGE + 0.015
    box = part(sink.box, (-0.1, 0.1), (sink.box.height, sink.box.height + 0.28), (back, back + 0.22))
    near = [tap for tap in taps if distance(sink.box, tap.box.x, tap.box.z) < 0.3]
    source = min(near, key=lambda tap: distance(box, tap.box.x, tap.box.z)).source if near else ""
    return Fixture("", "Faucet", sink.room, box, sink.variant, source)


def _snapped(value: float, joints: Sequence[float], reach: float) -> float:
    nearest = min(joints, key=lambda joint: round(abs(joint - value), 6))
    return nearest if round(abs(nearest - value), 6) < reach else value
