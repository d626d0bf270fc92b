"""Small scenes whose pictures can be worked out by hand."""

import itertools
from random import Random

import numpy as np

from scene_builder.geometry import Camera
from scene_builder.render.scene import Instance, Material, Mesh, Scene, Stage

CAMERA = Camera(0.0, 1.5, -1.4, 0.0, 28.0)


def block(size, colour, material=Material.MATTE, inward=False):
    """A box standing on its origin."""
    vertices, normals, triangles = [], [], []
    for axis, sign in itertools.product(range(3), (1, -1)):
        normal, u, v = np.roll(np.eye(3), -axis, axis=0)
        facing = -sign if inward else sign
        first = len(vertices)
        vertices += [(sign * normal + a * u + b * facing * v) / 2 for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        normals += [facing * normal] * 4
        triangles += [(first, first + 1, first + 2), (first, first + 2, first + 3)]
    return Mesh(
        ((np.array(vertices) + np.array((0, 0.5, 0))) * size).astype(np.float32),
        np.array(normals, np.float32),
        np.array(triangles, np.int32),
        np.full((12, 3), colour, np.uint8),
        np.full(12, material, np.uint8),
    )


def put(size, colour, position, id, yaw=0.0, material=Material.MATTE):
    return Instance(block(size, colour, material), position, yaw, id)


def room(table=Material.MATTE):
    """Walls, and a table (id 1) whose top is 0.75 m high."""
    shell = Instance(block((4, 2.6, 4), (200, 195, 185), inward=True), (0.0, 0.0, 0.0), 0.0, 0)
    top = put((1.4, 0.05, 0.9), (170, 130, 90), (0.0, 0.7, 0.0), 1, material=table)
    return Stage((shell, top, put((0.2, 0.7, 0.2), (90, 70, 50), (0.0, 0.0, 0.0), 1)), ((0.6, 2.5, 0.7),))


def wandering(seed, steps):
    """Scenes in which boxes of every material come, go and move, seen again and again from three cameras."""
    rng = np.random.default_rng(seed)
    stage = room(Material.WOOD)
    cameras = CAMERA, Camera(1.2, 1.2, 0.3, 250.0, 20.0, 75.0), Camera(-0.3, 0.95, -0.2, 40.0, 35.0)
    movers = {}
    for step in range(steps):
        id = int(rng.integers(2, 9))
        position = rng.uniform(-0.8, 0.8), rng.choice([0.0, 0.75, 0.75, 0.75, 1.9]), rng.uniform(-0.6, 0.6)
        material = Material(step % len(Material))
        movers[id] = put(rng.uniform(0.03, 0.25, 3), rng.integers(0, 256, 3), position, id, step * 37.0, material)
        if step % 5 == 4:
            del movers[min(movers)]
        held = (put((0.1, 0.1, 0.1), (200, 40, 40), (0.15, -0.3, 0.5), 20, 30.0),) if step % 4 < 2 else ()
        yield Scene(stage, tuple(movers.values()), held, cameras[rng.integers(3)])


def shards(seed, steps):
    """Loose triangles of all sizes under up to three lights. They cut through each other and the near plane, and some
    lie on a grid, so that edges are level, samples fall on them, and depths tie."""
    rng = Random(seed)

    def heap(id, count, reach):
        middles = [[rng.uniform(-1, 1) for _ in range(3)] for _ in range(count)]
        points = np.array([[at + rng.uniform(-reach, reach) for at in middle] for middle in middles for _ in range(3)])
        points = (np.round(points * 2) / 2 if id % 3 == 0 else points).astype(np.float32)
        normals = np.array([[rng.uniform(-1, 1) for _ in range(3)] for _ in points], np.float32)
        paints = np.array([[rng.randrange(256) for _ in range(4)] for _ in middles], np.uint8)
        triangles = np.arange(3 * count, dtype=np.int32).reshape(-1, 3)
        mesh = Mesh(points, normals, triangles, paints[:, :3], paints[:, 3] % len(Material))
        return Instance(mesh, (0.0, 1.0, 0.0), rng.choice([0.0, 90.0, 33.0]), id)

    lights = tuple((rng.uniform(-1, 1), 2.5, rng.uniform(-1, 1)) for _ in range(seed % 4))
    stage = Stage((*room().instances[: seed % 3], heap(1, 6, 2.0), heap(3, 40, 0.6), heap(2, 400, 0.1)), lights)
    cameras = Camera(0.0, 1.0, -1.5, 0.0, 0.0, 90.0), Camera(0.3, 1.4, -0.6, rng.uniform(-40, 40), 25.0)
    movers = []
    for step in range(steps):
        movers = [*movers[-2:], heap(4 + step, rng.randint(1, 20), rng.choice([0.02, 0.3]))]
        held = (heap(50, 8, 0.5),) if step % 3 == 0 else ()
        yield Scene(stage, tuple(movers), held, rng.choice(cameras))
