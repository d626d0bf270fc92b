"""The lighting kernel, which `shaders/surface.frag` follows term by term.

A pixel is lit once for each triangle among its four samples. These fragments are listed a stretch of a row at a time,
and pass through short loops that the compiler can vectorise. Light is taken as the square of an sRGB value.
"""

import numpy as np
from numpy.typing import NDArray

from scene_builder.render.jit import kernel, part
from scene_builder.render.lanes import LANES, exceed, fetch, prefetch, stack_floats, stack_ints, where
from scene_builder.render.raster import SAMPLE_X, SAMPLE_Y

F = np.float32
I = np.int32  # noqa: E741
Floats = NDArray[np.float32]
Ints = NDArray[np.int32]

AMBIENT = 0.32
SKY = 0.55  # How much more of it falls on tops, which sets them off from fronts.
FILL = 0.34  # From the camera, so that the inside of a cupboard can be read.
FILL_RANGE = 3.2  # Metres at which a light has halved.
KEY = 0.8
KEY_RANGE = 3.0
WRAP = 0.2  # How far the key light reaches round a curve.
KEY_TINT = (1.03, 1.0, 0.93)
KNEE = 0.72  # Light above this is compressed, so that white things keep their shape.
SHADOW_OFFSET = 2.4  # Texels that a point is lifted off a slope, lest it shade itself.
SHADOW_BIAS = 0.002  # Metres.

SAME_DEPTH = 0.005  # As a share of the depth.

TILE = 16  # Pixels that share a record of where they read the shadow map,
CELL = 4  # and texels that share a bit of that record. The 64 bits repeat across the map.
_STRETCH = 256
_MOST = 4 * _STRETCH + 9 * LANES  # Not a power of two, or the scratch arrays would evict each other from the cache.


@part
def _most(a: F, b: F) -> F:
    return a if a > b else b


@part
def _clamp(value: F, low: F, high: F) -> F:
    value = value if value > low else low
    return value if value < high else high


@part
def _plane(facet: np.void, index: int, x: F, y: F) -> F:
    planes = facet["planes"]
    return F(planes[index, 0] + planes[index, 1] * (x - facet["x"]) + planes[index, 2] * (y - facet["y"]))


@part
def _runs(values: Ints, count: int, flags: Ints, starts: Ints) -> int:
    """Lists where each run of equal values starts, and then `count`."""
    flags[0] = 1
    for i in range(1, count):
        flags[i] = values[i] != values[i - 1]
    runs = where(flags, count, starts)
    starts[runs] = count
    return runs


@part
def _highlight(cosine_squared: F, tightness: F) -> F:
    spread = F(1) + tightness * _most(F(1) - cosine_squared, F(0))
    return F(1) / (spread * spread)


@part
def _locate(material: I, u: F, v: F, level: I) -> tuple[I, F, F]:
    """The quad under `u, v` (texels of the widest mipmap) in the mipmap that is 2 ** level wide, and where in it.

    This is the layout of `finishes.texel_quads`: 512 rows a material, and 1,040 quads a row.
    """
    width = I(I(level + 127) << 23).view(np.float32)  # A shift by `level` would be done in 64 bits.
    side = I(width)
    u, v = u * (width * F(1 / 512)) - F(0.5), v * (width * F(1 / 512)) - F(0.5)
    column, row = np.floor(u), np.floor(v)
    line = I(I(material << 9) + I(I(row) & I(side - 1)))
    return I(I(line * 1040) + I(I(I(column) & I(side - 1)) | side)), u - column, v - row


@part
def _bilinear(quad: I, across: F, down: F) -> F:
    a, b, c, d = F(I(quad & 255)), F(I(quad >> 8 & 255)), F(I(quad >> 16 & 255)), F(I(quad >> 24 & 255))
    upper, lower = a + (b - a) * across, c + (d - c) * across
    return upper + (lower - upper) * down


@part
def _blocked(bits: I, along: F) -> F:
    """How much of a row of four texels is in the way. The outer two share one texel's weight."""
    return (
        (F(1) - along if bits & 1 else F(0)) + F(I(I(bits >> 1 & 1) + I(bits >> 2 & 1))) + (along if bits & 8 else F(0))
    )


@part
def _encode(light: F) -> F:
    over = _most(light - F(KNEE), F(0))
    return F(np.sqrt(_most(light, F(0)) - over * over / (over + F(1 - KNEE)))) * F(255)


@kernel
def shade(
    nearness: Floats,
    marks: Ints,
    mixed: Ints,
    facets: NDArray[np.void],
    names: NDArray[np.uint16],
    inset: tuple[int, int],
    corner: tuple[int, int],
    ambience: Floats,
    rays: Floats,
    lights: Floats,
    lamp: Floats,
    shadows: Floats,
    finishes: Floats,
    quads: Ints,
    rgb: NDArray[np.uint8],
    ids: NDArray[np.uint16],
    reads: NDArray[np.int64],
) -> None:
    """Lights a rectangle that starts at `inset` in the canvas and at `corner` in `rgb`, whose rows are flat.

    `ambience` has a pixel more on each side, and `lamp` is where `shadows` is seen from, then its focal length.
    """
    xs, ys, ws, opens = stack_floats(_MOST), stack_floats(_MOST), stack_floats(_MOST), stack_floats(_MOST)
    nx, ny, nz = stack_floats(_MOST), stack_floats(_MOST), stack_floats(_MOST)
    px, py, pz = stack_floats(_MOST), stack_floats(_MOST), stack_floats(_MOST)
    vx, vy, vz = stack_floats(_MOST), stack_floats(_MOST), stack_floats(_MOST)
    us, vs, facing, fill = stack_floats(_MOST), stack_floats(_MOST), stack_floats(_MOST), stack_floats(_MOST)
    diffuse, gleam, total, lit = stack_floats(_MOST), stack_floats(_MOST), stack_floats(_MOST), stack_floats(_MOST)
    shine, tight, mirror, glow = stack_floats(_MOST), stack_floats(_MOST), stack_floats(_MOST), stack_floats(_MOST)
    warmth, density, grain = stack_floats(_MOST), stack_floats(_MOST), stack_floats(_MOST)
    red, green, blue = stack_floats(_MOST), stack_floats(_MOST), stack_floats(_MOST)
    paints, columns, shares, owners = stack_ints(_MOST), stack_ints(_MOST), stack_ints(_MOST), stack_ints(_MOST)
    cells_x, cells_y, colours, named = stack_ints(_MOST), stack_ints(_MOST), stack_ints(_MOST), stack_ints(_MOST)
    flags, listed = stack_ints(_MOST), stack_ints(_MOST)
    height, width = ambience.shape[0] - 2, ambience.shape[1] - 2
    pixel = np.sqrt(rays[2, 0] * rays[2, 0] + rays[2, 1] * rays[2, 1] + rays[2, 2] * rays[2, 2])
    side = len(shadows)
    middle, edge = F(side - 3) * F(0.5), F(side - 4)

    def spread(mark: I, first: int, lanes: int) -> None:
        """Gives some fragments what their triangle holds."""
        facet = facets[np.uint32(mark)]
        name, colour, material = names[np.uint32(mark)], facet["colour"], facet["material"]
        paint = I(colour[0] | colour[1] << 8 | colour[2] << 16 | material << 24)
        for lane in range(lanes):
            j = first + lane
            x, y = xs[j], ys[j]
            nx[j], ny[j], nz[j] = _plane(facet, 0, x, y), _plane(facet, 1, x, y), _plane(facet, 2, x, y)
            us[j], vs[j], named[j] = _plane(facet, 3, x, y), _plane(facet, 4, x, y), name
            paints[j], shine[j], tight[j] = paint, finishes[material, 0], finishes[material, 1]
            mirror[j], glow[j] = finishes[material, 2], finishes[material, 3]
            warmth[j], density[j] = finishes[material, 4], finishes[material, 5]

    for row in range(height):
        line, y = np.uint64(row + inset[1]), row + corner[1]
        for start in range(0, width, _STRETCH):
            stretch = min(width - start, _STRETCH)
            first, left = start + inset[0], start + corner[0]

            # The fragment at each pixel's centre comes first, and the few others after them all.
            for i in range(stretch):
                owners[i], ws[i] = marks[line, np.uint64(first + i)], nearness[line, np.uint64(first + i)]
                opens[i], flags[i] = ambience[row + 1, np.uint64(start + i + 1)], owners[i] < 0
                xs[i], ys[i], columns[i], shares[i] = F(I(left + i)), F(y), i, 4
            count = stretch
            for k in range(where(flags, stretch, listed)):
                i, since = listed[k], count
                edge_pixel = np.uint32(~owners[i])
                owners[i] = mixed[edge_pixel, 1]
                for sample in (0, 2, 3):
                    mark = mixed[edge_pixel, sample]
                    if mark == owners[i]:
                        continue
                    shares[i] -= 1
                    twin = since
                    while twin < count and owners[twin] != mark:
                        twin += 1
                    if twin < count:
                        shares[twin] += 1
                        continue
                    owners[count], shares[count], columns[count] = mark, 1, i
                    xs[count], ys[count] = xs[i] + F(SAMPLE_X[sample]), ys[i] + F(SAMPLE_Y[sample])
                    ws[count] = _plane(facets[np.uint32(mark)], 5, xs[count], ys[count])
                    # Occlusion is known at centres only, so take it from the neighbour that is nearest in depth.
                    opens[count], least = opens[i], abs(ws[i] - ws[count])
                    for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1)):
                        if least < F(SAME_DEPTH) * ws[count]:
                            break
                        gap = abs(nearness[row + inset[1] + dy, first + i + dx] - ws[count])
                        if gap < least:
                            opens[count], least = ambience[row + 1 + dy, start + i + 1 + dx], gap
                    count += 1
            # Weightless copies fill the last vector, which is far cheaper than ending each loop one by one.
            while count % LANES:
                owners[count], shares[count], columns[count], opens[count] = owners[0], 0, 0, opens[0]
                xs[count], ys[count], ws[count] = xs[0], ys[0], ws[0]
                count += 1

            # A run of one triangle is filled in whole vectors, and the next run overwrites what spills over.
            for k in range(_runs(owners, stretch, flags, listed)):
                for i in range(listed[k], listed[k + 1], LANES):
                    spread(owners[listed[k]], i, LANES)
            for i in range(stretch, count):
                spread(fetch(owners, i), i, 1)

            for i in range(count):
                depth = F(1) / _most(ws[i], F(1e-3))
                ax = rays[1, 0] + rays[2, 0] * xs[i] + rays[3, 0] * ys[i]
                ay = rays[1, 1] + rays[2, 1] * xs[i] + rays[3, 1] * ys[i]
                az = rays[1, 2] + rays[2, 2] * xs[i] + rays[3, 2] * ys[i]
                px[i], py[i], pz[i] = rays[0, 0] + ax * depth, rays[0, 1] + ay * depth, rays[0, 2] + az * depth
                length = ax * ax + ay * ay + az * az
                back = F(-1) / np.sqrt(length)
                vx[i], vy[i], vz[i] = ax * back, ay * back, az * back
                unit = F(1) / np.sqrt(nx[i] * nx[i] + ny[i] * ny[i] + nz[i] * nz[i] + F(1e-12))
                nx[i], ny[i], nz[i] = nx[i] * unit, ny[i] * unit, nz[i] * unit
                facing[i] = nx[i] * vx[i] + ny[i] * vy[i] + nz[i] * vz[i]
                fill[i] = F(1) / (F(1) + length * depth * depth * F(1 / FILL_RANGE**2))
                us[i] = _clamp(us[i] * depth * density[i], F(-1e7), F(1e7))
                vs[i] = _clamp(vs[i] * depth * density[i], F(-1e7), F(1e7))
                density[i] = density[i] * depth * pixel * F(0.8) / np.sqrt(_most(facing[i], F(0.05)))
                diffuse[i], gleam[i], total[i] = F(0), F(0), F(0)

            for i in range(count):
                # A float's exponent and mantissa stand in for the logarithm that picks two mipmaps and their blend.
                bits = F(_clamp(density[i], F(1), F(511))).view(np.int32)
                level, grain[i] = I(136 - (bits >> 23)), F(I(bits & 0x7FFFFF)) * F(1 / 0x800000)
                cells_y[i], red[i], green[i] = _locate(I(paints[i] >> 24), us[i], vs[i], I(level - 1))
                cells_x[i], us[i], vs[i] = _locate(I(paints[i] >> 24), us[i], vs[i], level)
            for i in range(count):  # The texels arrive while the lights are summed.
                prefetch(quads, cells_x[i])
                prefetch(quads, cells_y[i])

            for k in range(len(lights)):
                for i in range(count):
                    lx, ly, lz = lights[k, 0] - px[i], lights[k, 1] - py[i], lights[k, 2] - pz[i]
                    distance = lx * lx + ly * ly + lz * lz + F(1e-6)
                    unit, power = F(1) / np.sqrt(distance), F(1) / (F(1) + distance * F(1 / KEY_RANGE**2))
                    cosine = (nx[i] * lx + ny[i] * ly + nz[i] * lz) * unit
                    half = F(2.001) + F(2) * (vx[i] * lx + vy[i] * ly + vz[i] * lz) * unit
                    spot = _highlight((cosine + facing[i]) * (cosine + facing[i]) / half, tight[i])
                    diffuse[i] += power * _most(cosine + F(WRAP), F(0)) * F(1 / (1 + WRAP))
                    gleam[i] += power * spot * _clamp(cosine * F(4), F(0), F(1))
                    total[i] += power

            for i in range(count):
                cells_x[i], cells_y[i] = fetch(quads, cells_x[i]), fetch(quads, cells_y[i])
            for i in range(count):
                fine, coarse = _bilinear(cells_x[i], us[i], vs[i]), _bilinear(cells_y[i], red[i], green[i])
                grain[i] = (fine + (coarse - fine) * grain[i] - F(128)) * F(1 / 256)

            for i in range(count):
                below = _most(lamp[1] - py[i], F(0.1))
                lift = below / lamp[3] * F(SHADOW_OFFSET)
                slope = np.sqrt(_most(F(1) - ny[i] * ny[i], F(0)))
                near = F(1) / _most(below - F(SHADOW_BIAS) - lift * slope, F(0.05))
                su = (px[i] + nx[i] * lift - lamp[0]) * lamp[3] / below + middle
                sv = (lamp[2] - pz[i] - nz[i] * lift) * lamp[3] / below + middle
                su, sv = _clamp(su, F(0), edge), _clamp(sv, F(0), edge)
                cells_x[i], cells_y[i] = I(su), I(sv)
                us[i], vs[i], lit[i] = su - F(cells_x[i]), sv - F(cells_y[i]), near
            for i in range(count):
                colours[i] = exceed(shadows, cells_y[i] * side + cells_x[i], side, lit[i])
            for i in range(count):
                bits, across, down = colours[i], us[i], vs[i]
                outer = _blocked(bits, across) * (F(1) - down) + _blocked(I(bits >> 12), across) * down
                lit[i] = F(1) - (outer + _blocked(I(bits >> 4), across) + _blocked(I(bits >> 8), across)) * F(1 / 9)

            for i in range(count):
                front, clear = _most(facing[i], F(0)), opens[i]
                key = lit[i] * (F(0.4) + F(0.6) * clear) / _most(total[i], F(1))
                soft = F(AMBIENT) * (F(1) + F(SKY) * _most(ny[i], F(0)) + F(0.12) * nx[i]) * clear
                soft += F(FILL) * fill[i] * (F(0.25) + F(0.75) * front) * (F(0.3) + F(0.7) * clear)
                direct = F(KEY) * diffuse[i] * key
                # What a mirror would show: a dim floor, a bright ceiling, and two bright walls.
                rx, ry = F(2) * front * nx[i] - vx[i], F(2) * front * ny[i] - vy[i]
                band = _clamp(F(1.4) - F(4) * abs(abs(rx) - F(0.55)), F(0), F(1))
                room = (F(0.42) + F(0.5) * _clamp(ry * F(1.5) + F(0.5), F(0), F(1)) + F(0.3) * band) * clear
                soft, direct = soft + (room - soft) * mirror[i], direct * (F(1) - F(0.6) * mirror[i])
                soft, direct = soft + (F(1.5) - soft) * glow[i], direct * (F(1) - glow[i])
                white = shine[i] * (
                    gleam[i] * key * F(1.6) + F(0.45) * fill[i] * _highlight(front * front, tight[i] * F(1.5))
                )
                tint, paint = grain[i] * warmth[i], paints[i]
                r = F(I(paint & 255)) * F(1 / 255) * (F(1) + grain[i] - tint)
                g = F(I(paint >> 8 & 255)) * F(1 / 255) * (F(1) + grain[i])
                b = F(I(paint >> 16 & 255)) * F(1 / 255) * (F(1) + grain[i] + tint)
                share = F(shares[i]) if owners[i] else F(0)
                red[i] = _encode(r * r * (soft + direct * F(KEY_TINT[0])) + white) * share
                green[i] = _encode(g * g * (soft + direct * F(KEY_TINT[1])) + white) * share
                blue[i] = _encode(b * b * (soft + direct * F(KEY_TINT[2])) + white) * share
                colours[i] = I(red[i]) | I(green[i]) << 10 | I(blue[i]) << 20

            for i in range(stretch, count):
                colours[columns[i]] += colours[i]
            for i in range(stretch):
                ids[y, np.uint64(left + i)] = named[i]
            for i in range(stretch):
                colour = colours[i] + 0x200802  # Three sums of four samples, ten bits each, rounded.
                for channel in range(3):
                    rgb[y, np.uint64(3 * (left + i) + channel)] = colour >> (10 * channel + 2) & 255
            for i in range(count):
                cell = I(cells_x[i] // CELL & 63) | I(cells_y[i] // CELL & 63) << 8
                colours[i] = cell | I(left + columns[i]) // TILE << 16
            for k in range(_runs(colours, count, flags, listed)):
                cell = colours[listed[k]]
                reads[y // TILE, np.uint32(cell >> 16), 0] |= 1 << (cell & 63)
                reads[y // TILE, np.uint32(cell >> 16), 1] |= 1 << (cell >> 8 & 63)
