"""The OpenGL renderer. It has the lighting of the reference, but its pixels depend on the driver."""

import threading
from collections.abc import Sequence
from typing import Any

import moderngl
import numpy as np

from scene_builder.errors import BackendError, SceneInputError
from scene_builder.geometry import Camera, Vector
from scene_builder.render import finishes
from scene_builder.render.cpu import occlusion
from scene_builder.render.cpu.painter import HAND_LIGHTS
from scene_builder.render.cpu.shadows import Lamp, lamp_of
from scene_builder.render.gl.egl import compile_program, open_context
from scene_builder.render.gl.uploads import Upload
from scene_builder.render.projection import NEAR, Group, Rect, View, focal_length, hand_camera, view_of
from scene_builder.render.reuse import MEGABYTE, ByteBoundedCache, in_order
from scene_builder.render.scene import FRAME_SIZE, Frame, Instance, Mesh, Scene, Stage

_UNITS = {"nearness": 0, "openness": 1, "shadows": 2, "lights": 3, "textures": 4}
_UNMOVED = np.array([0, 1, 0, 0, 0, 0, 0, 0], np.float32)


class GpuRenderer:
    """Threads may share one, and take turns. Each process needs its own."""

    name = "opengl-1"

    def __init__(self, size: int = FRAME_SIZE, *, software: bool = True) -> None:
        self.size = size
        self._lock = threading.Lock()
        self._gl = open_context(software=software)
        self._gl.gc_mode = "context_gc"  # Objects are freed in `draw`, where the context is current.
        self.driver: str = self._gl.info["GL_RENDERER"]
        self._uploads: ByteBoundedCache[Upload] = ByteBoundedCache(128 * MEGABYTE)
        self._cast: tuple[Stage, tuple[Instance, ...]] | None = None
        try:
            with self._gl:
                self._make_programs()
                self._make_targets()
        except moderngl.Error as error:
            raise SceneInputError(f"The GPU renderer cannot start on {self.driver}: {error}") from error

    def draw(self, scene: Scene) -> Frame:
        rgb, ids = np.empty((self.size, self.size, 3), np.uint8), np.empty((self.size, self.size), np.uint16)
        movers = in_order(scene.movers)
        with self._lock, self._gl:
            self._cast_shadows(scene.stage, movers)
            self._geometry.clear()
            self._samples.clear()
            self._layer(scene.stage, movers, scene.camera, scene.stage.lights)
            if scene.held:
                for target in self._depths:
                    target.clear()
                self._layer(None, scene.held, hand_camera(scene.camera), HAND_LIGHTS)
            self._gl.copy_framebuffer(self._resolved, self._samples)
            self._resolved.read_into(rgb, components=3)
            self._geometry.read_into(ids, components=1, attachment=1, dtype="nu2")
            self._gl.gc()
            if (error := self._gl.error) != "GL_NO_ERROR":
                raise BackendError(f"OpenGL failed with {error} on {self.driver}.")
        return Frame(rgb, ids)

    def _make_programs(self) -> None:
        gl = self._gl
        self._depth = compile_program(gl, "mesh.vert", "depth.frag")
        self._surface = compile_program(gl, "mesh.vert", "surface.frag")
        self._occlusion = compile_program(gl, "screen.vert", "occlusion.frag")
        self._screen = gl.vertex_array(self._occlusion, [])
        _set(self._occlusion, nearness=_UNITS["nearness"], steps=occlusion.offsets(self.size).astype(np.int32))
        _set(self._surface, finishes=finishes.finish_table(), **_UNITS)
        texels = finishes.mipmaps()[0]
        self._textures = gl.texture_array(texels.shape[::-1], 1, texels)
        self._textures.build_mipmaps()
        self._textures.use(_UNITS["textures"])
        gl.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)

    def _make_targets(self) -> None:
        gl, square = self._gl, (self.size, self.size)
        nearness, depth = self._floats("nearness", square), gl.depth_renderbuffer(square)
        self._geometry = gl.framebuffer([nearness, gl.texture(square, 1, dtype="nu2")], depth)
        self._openness = gl.framebuffer(self._floats("openness", square))
        sampled_depth = gl.depth_renderbuffer(square, samples=4)
        self._samples = gl.framebuffer(gl.renderbuffer(square, samples=4), sampled_depth)
        self._resolved = gl.framebuffer(gl.renderbuffer(square))
        self._depths = gl.framebuffer(nearness, depth), gl.framebuffer(depth_attachment=sampled_depth)

    def _floats(self, unit: str, size: tuple[int, int], components: int = 1) -> moderngl.Texture:
        texture = self._gl.texture(size, components, dtype="f4")
        texture.filter = moderngl.NEAREST, moderngl.NEAREST
        texture.use(_UNITS[unit])
        return texture

    def _cast_shadows(self, stage: Stage, movers: tuple[Instance, ...]) -> None:
        if self._cast == (stage, movers):
            return
        if self._cast is None or self._cast[0] is not stage:
            self._lamp: Lamp = lamp_of(stage)
            square = self._lamp.side, self._lamp.side
            self._shadows = self._gl.framebuffer(self._floats("shadows", square), self._gl.depth_renderbuffer(square))
            _set(self._surface, lamp=(*self._lamp.position, self._lamp.focal))
        self._cast = None  # Until the map is whole again.
        self._shadows.clear()
        self._shadows.use()
        _set(self._depth, casting=True)
        self._render(self._depth, stage, movers, self._lamp.view, self._lamp.side)
        _set(self._depth, casting=False)
        self._cast = stage, movers

    def _layer(
        self, stage: Stage | None, movers: tuple[Instance, ...], camera: Camera, lights: Sequence[Vector]
    ) -> None:
        view, focal = view_of(camera, self.size), focal_length(camera, self.size)
        self._geometry.use()
        self._render(self._depth, stage, movers, view, self.size)
        self._openness.use()
        _set(self._occlusion, focal=focal)
        self._screen.render(vertices=3)
        positions = self._floats("lights", (len(lights) + 1, 1), 3)
        positions.write(np.array([*lights, (0, 0, 0)], np.float32))
        eye = camera.x, camera.y, camera.z
        _set(self._surface, eye=eye, focal=focal, light_count=len(lights), shadowed=stage is not None)
        self._samples.use()
        self._render(self._surface, stage, movers, view, self.size)

    def _render(
        self, program: moderngl.Program, stage: Stage | None, movers: tuple[Instance, ...], view: View, size: int
    ) -> None:
        column, row, depth = view
        clip = [(2 * column + depth) / size - depth, (2 * row + depth) / size - depth, depth - (0, 0, 0, 2 * NEAR)]
        _set(program, projection=np.array([*clip, depth], np.float32).T.copy())
        group = Group(movers)
        poses = np.zeros((len(movers), 8), np.float32)
        poses[:, :2], poses[:, 2], poses[:, 4:7] = group.poses[:, :2], group.ids, group.poses[:, 2:5]
        for mover, pose, rect in reversed([*zip(movers, poses, group.rects(view), strict=True)]):
            if rect.cut_to(Rect(0, 0, size, size)).area:
                _set(program, pose=pose)
                self._upload(mover.mesh).arrays[program].render()
        if stage is not None:
            _set(program, pose=_UNMOVED)
            self._upload(stage).arrays[program].render()

    def _upload(self, source: Stage | Mesh) -> Upload:
        if (upload := self._uploads.get(source)) is None:
            instances = source.instances if isinstance(source, Stage) else [Instance(source, (0, 0, 0), 0, 0)]
            upload = self._uploads.put(source, Upload(self._gl, (self._depth, self._surface), instances))
        return upload


def _set(program: moderngl.Program, **uniforms: object) -> None:
    for name, value in uniforms.items():
        uniform: Any = program[name]
        if isinstance(value, np.ndarray):
            uniform.write(value)
        else:
            uniform.value = value
