"""MuJoCo drawing our scenes: the peer that `render.py` times.

Every choice leans MuJoCo's way. It has no textures and no ambient occlusion, its shadow map is no larger than ours, its
id pass has neither shadows nor multisampling, and only drawing and read-back are timed.
"""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from scene_builder.geometry import Camera
from scene_builder.render.cpu.shadows import lamp_of
from scene_builder.render.projection import NEAR, axes
from scene_builder.render.scene import Frame, Instance, Mesh, Scene

MIRROR = np.array([1.0, 1.0, -1.0])  # MuJoCo is right-handed.
HIDDEN = 5  # A group of geoms that is not drawn.
Placed = tuple[Instance, Camera | None]  # With the camera that holds it.


class MujocoRenderer:
    """Draws the scenes that it was made for, which share one stage. An OpenGL context must be current."""

    def __init__(self, scenes: Sequence[Scene], size: int) -> None:
        self.seconds = 0.0
        self._size = size
        stage = scenes[0].stage
        self._spec = spec = mujoco.MjSpec()
        spec.visual.global_.offwidth = spec.visual.global_.offheight = size
        spec.visual.quality.shadowsize = lamp_of(stage).side
        spec.visual.headlight.ambient = 0.3, 0.3, 0.3
        spec.stat.extent, spec.visual.map.znear, spec.visual.map.zfar = 1.0, 0.1, 20.0
        spec.visual.map.shadowscale = 1.0
        for index, light in enumerate(stage.lights):
            position = MIRROR * light - (0, 0.25, 0)
            spec.worldbody.add_light(pos=position, dir=(0, -1, 0), cutoff=75, exponent=0, castshadow=index == 0)
        self._parts: dict[Mesh, list[tuple[str, list[float]]]] = {}
        self._geoms: dict[Placed, list[int]] = defaultdict(list)
        self._owners: list[int] = []
        for placed in dict.fromkeys(placed for scene in scenes for placed in _contents(scene)):
            self._add(placed)
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        mujoco.mj_forward(self._model, self._data)
        self._scene = mujoco.MjvScene(self._model, len(self._owners) + 1)
        self._contexts = []
        for samples in 4, 0:
            self._model.vis.quality.offsamples = samples
            self._contexts.append(mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_50))

    def draw(self, scene: Scene) -> Frame:
        self._arrange(scene)
        started = time.process_time()
        rgb, segments = self._pass(self._contexts[0], ids=False), self._pass(self._contexts[1], ids=True)
        self.seconds += time.process_time() - started
        owners = np.zeros(self._scene.ngeom + 1, np.uint16)
        for geom in self._scene.geoms[: self._scene.ngeom]:
            owners[geom.segid + 1] = self._owners[geom.objid]
        return Frame(rgb[::-1], owners.take(segments @ np.array([1, 1 << 8, 1 << 16]), mode="clip")[::-1])

    def close(self) -> None:
        for context in self._contexts:
            context.free()

    def _pass(self, context: Any, *, ids: bool) -> NDArray[np.uint8]:
        flags, flag = self._scene.flags, mujoco.mjtRndFlag
        flags[flag.mjRND_SEGMENT] = flags[flag.mjRND_IDCOLOR] = ids
        flags[flag.mjRND_SHADOW] = not ids
        flags[flag.mjRND_REFLECTION] = flags[flag.mjRND_SKYBOX] = flags[flag.mjRND_HAZE] = False
        viewport, pixels = mujoco.MjrRect(0, 0, self._size, self._size), np.empty((self._size, self._size, 3), np.uint8)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, context)
        mujoco.mjr_render(viewport, self._scene, context)
        mujoco.mjr_readPixels(pixels, None, viewport, context)
        return pixels

    def _arrange(self, scene: Scene) -> None:
        self._model.geom_group[:] = HIDDEN
        self._model.geom_group[[geom for placed in _contents(scene) for geom in self._geoms[placed]]] = 0
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            self._model, self._data, mujoco.MjvOption(), None, mujoco.MjvCamera(), everything, self._scene
        )
        camera = scene.camera
        _, up, ahead = np.array(axes(camera)) * MIRROR
        position, half = MIRROR * (camera.x, camera.y, camera.z), NEAR * math.tan(math.radians(camera.fov / 2))
        for eye in self._scene.camera:
            eye.pos, eye.forward, eye.up = position, ahead, up
            eye.frustum_near, eye.frustum_far, eye.frustum_top, eye.frustum_bottom = NEAR, 50, half, -half
        headlight = self._scene.lights[0]
        headlight.pos, headlight.dir = position, ahead

    def _add(self, placed: Placed) -> None:
        instance, holder = placed
        turn, position = np.array(axes(Camera(0, 0, 0, instance.yaw, 0))).T, np.array(instance.position)
        if holder:
            hand = np.array(axes(holder)).T
            turn, position = hand @ turn, hand @ position + (holder.x, holder.y, holder.z)
        quaternion = np.empty(4)
        mujoco.mju_mat2Quat(quaternion, (turn * MIRROR * MIRROR[:, None]).reshape(-1))
        if instance.mesh not in self._parts:
            self._parts[instance.mesh] = list(self._add_meshes(instance.mesh))
        for name, rgba in self._parts[instance.mesh]:
            geom = self._spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, rgba=rgba)
            geom.pos, geom.quat, geom.contype, geom.conaffinity = MIRROR * position, quaternion, 0, 0
            self._geoms[placed].append(len(self._owners))
            self._owners.append(instance.id)

    def _add_meshes(self, mesh: Mesh) -> Iterator[tuple[str, list[float]]]:
        """One for each colour, since a geom has only one."""
        for index, colour in enumerate(np.unique(mesh.colours, axis=0)):
            used, faces = np.unique(mesh.triangles[(mesh.colours == colour).all(axis=1)], return_inverse=True)
            used = np.append(used, used[0])  # MuJoCo wants four vertices at least.
            part = self._spec.add_mesh(name=f"{len(self._parts)}.{index}")
            part.uservert = (mesh.vertices[used] * MIRROR).reshape(-1).tolist()
            part.usernormal = (mesh.normals[used] * MIRROR).reshape(-1).tolist()
            part.userface = faces.reshape(-1, 3)[:, ::-1].reshape(-1).tolist()
            part.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
            yield part.name, [*(colour / 255), 1.0]


def _contents(scene: Scene) -> list[Placed]:
    return [*((i, None) for i in (*scene.stage.instances, *scene.movers)), *((i, scene.camera) for i in scene.held)]
