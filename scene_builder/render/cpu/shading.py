"""The lighting kernel, which `gl/shaders/surface.frag` follows term by term.

A pixel is lit once for each triangle among its four samples. These fragments are listed a stretch of a row at a time,
and pass through short loops a vector at a time. A term is skipped where it would change no lane by a single bit. Light
is taken as the square of an sRGB value.
"""

import numpy as np
from numpy.typing import NDArray

from scene_builder.render.cpu.lanes import (
    COUNTING,
    LANES,
    Lanes,
    Scratch,
    bits_as_floats,
    bits_as_ints,
    floor,
    gather,
    lanes_set,
    least,
    lowest_bit,
    magnitude,
    most,
    pick,
    prefetch,
    root,
    span,
    splat,
    square,
    stack_floats,
    stack_ints,
    to_floats,
    to_ints,
    where,
)
from scene_builder.render.cpu.raster import SAMPLE_X, SAMPLE_Y
from scene_builder.render.finishes import TEXELS
from scene_builder.render.jit import kernel, part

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
_TILE_BITS, _CELL_BITS = TILE.bit_length() - 1, CELL.bit_length() - 1
_STRETCH = 256
_MOST = 4 * _STRETCH + 144  # Not a power of two, or the scratch arrays would evict each other from the cache.


@part
def _clamp(value: Lanes, low: float, high: float | F) -> Lanes:
    return least(most(value, low), high)


@part
def _plane(facet: np.void, index: int, x: Lanes, y: Lanes) -> Lanes:
    """`x` and `y` count from the facet's own pixel."""
    planes = facet["planes"]
    return planes[index, 0] + planes[index, 1] * x + planes[index, 2] * y


@part
def _finish(finishes: Floats, paints: Scratch, at: int) -> tuple[Lanes, Lanes, Lanes, Lanes, Lanes, Lanes]:
    """The numbers of each lane's finish, taken a material at a time, since most vectors have only one."""
    materials, row = paints[span(at)] >> 24, finishes[np.uint32(paints[at] >> 24)]
    a, b, c = splat(row[0], LANES), splat(row[1], LANES), splat(row[2], LANES)
    d, e, f = splat(row[3], LANES), splat(row[4], LANES), splat(row[5], LANES)
    others = lanes_set(materials != paints[at] >> 24)
    while others:
        material = paints[at + lowest_bit(others)] >> 24
        row, rest = finishes[np.uint32(material)], materials != material
        a, b, c = pick(rest, a, row[0]), pick(rest, b, row[1]), pick(rest, c, row[2])
        d, e, f = pick(rest, d, row[3]), pick(rest, e, row[4]), pick(rest, f, row[5])
        others &= lanes_set(rest)
    return a, b, c, d, e, f


@part
def _runs(values: Scratch, count: int, flags: Scratch, starts: Scratch) -> int:
    """Lists where each run of equal values starts, and then `count`."""
    flags[0] = 1
    for at in range(0, count, LANES):
        flags[span(at + 1)] = values[span(at + 1)] - values[span(at)]
    runs = where(flags, count, starts)
    starts[runs] = count
    return runs


@part
def _highlight(cosine_squared: Lanes, tightness: Lanes) -> Lanes:
    spread = 1 + tightness * most(1 - cosine_squared, 0)
    return 1 / (spread * spread)


@part
def _locate(material: Lanes, u: Lanes, v: Lanes, level: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Where `finishes.texel_pairs` has the texels around `u, v` in the mipmap that is 2 ** level wide, and how far
    between them the point lies. `u` and `v` count texels of the widest mipmap.
    """
    side, scale = 1 << level, bits_as_floats(level + (127 - 9) << 23)
    u, v = u * scale - 0.5, v * scale - 0.5
    column, row = floor(u), floor(v)
    at = ((to_ints(row) & side - 1) + side) * (side + 1) + (to_ints(column) & side - 1)
    return material * TEXELS + at, u - column, v - row


@part
def _ask_for(texels: NDArray[np.uint16], indices: Scratch, at: int) -> None:
    for lane in range(0, LANES, 2):
        prefetch(texels, indices[at + lane])


@part
def _bilinear(quad: Lanes, across: Lanes, down: Lanes) -> Lanes:
    a, b = to_floats(quad & 255), to_floats(quad >> 16 & 255)
    c, d = to_floats(quad >> 8 & 255), to_floats(quad >> 24 & 255)
    upper, lower = a + (b - a) * across, c + (d - c) * across
    return upper + (lower - upper) * down


@part
def _blocked(bits: Lanes, along: Lanes) -> Lanes:
    """How much of a row of four texels is in the way. The outer two share one texel's weight."""
    inner = to_floats((bits >> 1 & 1) + (bits >> 2 & 1))
    return pick(bits << 31 < 0, 1 - along, 0) + inner + pick(bits << 28 < 0, along, 0)


@part
def _compress(light: Lanes) -> Lanes:
    over = most(light - KNEE, 0)
    return light - over * over / (over + (1 - KNEE))


@kernel
def shade(
    nearness: Floats,
    marks: Ints,
    mixed: Ints,
    facets: NDArray[np.void],
    names: NDArray[np.uint16],
    inset: tuple[int, int],
    rect: tuple[int, int, int, int],
    ambience: Floats,
    rays: Floats,
    lights: Floats,
    lamp: Floats,
    shadows: Floats,
    finishes: Floats,
    texels: NDArray[np.uint16],
    rgb: NDArray[np.uint8],
    ids: NDArray[np.uint16],
    reads: NDArray[np.int64],
) -> None:
    """Lights `rect` of `rgb`, whose rows are flat. It starts at column and row `inset` in the canvas.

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
    coarse_us, coarse_vs = stack_floats(_MOST), stack_floats(_MOST)
    cosines, halves, powers = stack_floats(_MOST), stack_floats(_MOST), stack_floats(_MOST)
    paints, columns, shares, owners = stack_ints(_MOST), stack_ints(_MOST), stack_ints(_MOST), stack_ints(_MOST)
    cells_x, cells_y, colours, named = stack_ints(_MOST), stack_ints(_MOST), stack_ints(_MOST), stack_ints(_MOST)
    flags, listed = stack_ints(_MOST), stack_ints(_MOST)
    height, width, counting = rect[3] - rect[1], rect[2] - rect[0], COUNTING[span(0)]
    pixel = np.sqrt(rays[2, 0] * rays[2, 0] + rays[2, 1] * rays[2, 1] + rays[2, 2] * rays[2, 2])
    side = len(shadows)
    middle, edge = F(side - 3) * F(0.5), F(side - 4)

    eye, ahead = (rays[0, 0], rays[0, 1], rays[0, 2]), (rays[1, 0], rays[1, 1], rays[1, 2])
    across, down = (rays[2, 0], rays[2, 1], rays[2, 2]), (rays[3, 0], rays[3, 1], rays[3, 2])

    for row in range(height):
        y = row + rect[1]
        for start in range(0, width, _STRETCH):
            stretch = min(width - start, _STRETCH)
            first, left = start + inset[0], start + rect[0]

            # The fragment at each pixel's centre comes first, and the few others after them all.
            for at in range(0, stretch, LANES):
                i, source = span(at), span((row + inset[1]) * marks.shape[1] + first + at)
                owners[i], ws[i], flags[i] = marks[source], nearness[source], marks[source] >> 31
                opens[i] = ambience[span((row + 1) * ambience.shape[1] + start + at + 1)]
                xs[i], ys[i], columns[i], shares[i] = to_floats(counting + (left + at)), y, counting + at, 4
            count = stretch
            for k in range(where(flags, stretch, listed)):
                p, since = listed[k], count
                edge_pixel = np.uint32(~owners[p])
                owners[p] = mixed[edge_pixel, 1]
                for sample in (0, 2, 3):
                    mark = mixed[edge_pixel, sample]
                    if mark == owners[p]:
                        continue
                    shares[p] -= 1
                    twin = since
                    while twin < count and owners[twin] != mark:
                        twin += 1
                    if twin < count:
                        shares[twin] += 1
                        continue
                    owners[count], shares[count], columns[count] = mark, 1, p
                    xs[count], ys[count] = xs[p] + F(SAMPLE_X[sample]), ys[p] + F(SAMPLE_Y[sample])
                    facet = facets[np.uint32(mark)]
                    ws[count] = _plane(facet, 5, xs[count] - facet["x"], ys[count] - facet["y"])
                    # Occlusion is known at centres only, so take it from the neighbour that is nearest in depth.
                    opens[count], closest = opens[p], abs(ws[p] - ws[count])
                    for right, under in ((1, 0), (0, 1), (-1, 0), (0, -1)):
                        if closest < F(SAME_DEPTH) * ws[count]:
                            break
                        gap = abs(nearness[row + inset[1] + under, first + p + right] - ws[count])
                        if gap < closest:
                            opens[count], closest = ambience[row + 1 + under, start + p + 1 + right], gap
                    count += 1
            # Weightless copies fill the last vector, which is far cheaper than ending each loop one by one.
            while count % LANES:
                owners[count], shares[count], columns[count], opens[count] = owners[0], 0, 0, opens[0]
                xs[count], ys[count], ws[count] = xs[0], ys[0], ws[0]
                count += 1

            # A whole vector is filled from each place where the triangle changes, and the next overwrites what spills.
            for at in range(0, count, LANES):
                flags[span(at + 1)] = owners[span(at + 1)] - owners[span(at)]
                flags[at] = 1
            for k in range(where(flags, count, listed)):
                i, mark = span(listed[k]), np.uint32(owners[listed[k]])
                facet, dx, dy = facets[mark], xs[i] - facets[mark]["x"], ys[i] - facets[mark]["y"]
                colour, material = facet["colour"], facet["material"]
                nx[i], ny[i], nz[i] = _plane(facet, 0, dx, dy), _plane(facet, 1, dx, dy), _plane(facet, 2, dx, dy)
                us[i], vs[i], named[i] = _plane(facet, 3, dx, dy), _plane(facet, 4, dx, dy), names[mark]
                paints[i] = colour[0] | colour[1] << 8 | colour[2] << 16 | material << 24

            textured = blended = 0  # How many vectors read a texture (`listed`), and a second mipmap too (`flags`).
            for at in range(0, count, LANES):
                i = span(at)
                shine[i], tight[i], mirror[i], glow[i], warmth[i], density[i] = _finish(finishes, paints, at)
                grain[i], listed[textured] = 128, at
                textured += lanes_set(density[i] > 0) != 0

            for at in range(0, count, LANES):
                i = span(at)
                depth = 1 / most(ws[i], 1e-3)
                ax = ahead[0] + across[0] * xs[i] + down[0] * ys[i]
                ay = ahead[1] + across[1] * xs[i] + down[1] * ys[i]
                az = ahead[2] + across[2] * xs[i] + down[2] * ys[i]
                px[i], py[i], pz[i] = eye[0] + ax * depth, eye[1] + ay * depth, eye[2] + az * depth
                length = ax * ax + ay * ay + az * az
                back = -1 / root(length)
                vx[i], vy[i], vz[i] = ax * back, ay * back, az * back
                unit = 1 / root(nx[i] * nx[i] + ny[i] * ny[i] + nz[i] * nz[i] + 1e-12)
                nx[i], ny[i], nz[i] = nx[i] * unit, ny[i] * unit, nz[i] * unit
                facing[i] = nx[i] * vx[i] + ny[i] * vy[i] + nz[i] * vz[i]
                fill[i] = 1 / (1 + length * depth * depth * (1 / FILL_RANGE**2))
                ws[i] = depth

            for k in range(textured):
                i = span(listed[k])
                u, v = _clamp(us[i] * ws[i] * density[i], -1e7, 1e7), _clamp(vs[i] * ws[i] * density[i], -1e7, 1e7)
                footprint = density[i] * ws[i] * pixel * 0.8 / root(most(facing[i], 0.05))
                us[i], vs[i], density[i] = u, v, _clamp(footprint, 1.0, 511.0)
                # A float's exponent and mantissa stand in for the logarithm that picks two mipmaps and their blend.
                flags[blended] = listed[k]
                blended += lanes_set(bits_as_ints(density[i]) & 0x7FFFFF != 0) != 0
            for k in range(blended):
                i = span(flags[k])
                level = 135 - (bits_as_ints(density[i]) >> 23)
                cells_y[i], coarse_us[i], coarse_vs[i] = _locate(paints[i] >> 24, us[i], vs[i], level)
                _ask_for(texels, cells_y, flags[k])
            for k in range(textured):
                i = span(listed[k])
                level = 136 - (bits_as_ints(density[i]) >> 23)
                cells_x[i], us[i], vs[i] = _locate(paints[i] >> 24, us[i], vs[i], level)

            for at in range(0, count, LANES):
                diffuse[span(at)], gleam[span(at)], total[span(at)] = 0, 0, 0
            for k in range(len(lights)):
                for at in range(0, count, LANES):
                    i = span(at)
                    _ask_for(texels, cells_x, at)  # They arrive while the lights are summed.
                    lx, ly, lz = lights[k, 0] - px[i], lights[k, 1] - py[i], lights[k, 2] - pz[i]
                    distance = lx * lx + ly * ly + lz * lz + 1e-6
                    unit = 1 / root(distance)
                    cosines[i] = (nx[i] * lx + ny[i] * ly + nz[i] * lz) * unit
                    powers[i] = 1 / (1 + distance * (1 / KEY_RANGE**2))
                    halves[i] = 2.001 + 2 * (vx[i] * lx + vy[i] * ly + vz[i] * lz) * unit
                for at in range(0, count, LANES):
                    i = span(at)
                    cosine, half, power = cosines[i], halves[i], powers[i]
                    spot = _highlight((cosine + facing[i]) * (cosine + facing[i]) / half, tight[i])
                    diffuse[i] += power * most(cosine + WRAP, 0) * (1 / (1 + WRAP))
                    gleam[i] += power * spot * _clamp(cosine * 4, 0.0, 1.0)
                    total[i] += power

            for k in range(textured):
                i = span(listed[k])
                grain[i] = _bilinear(gather(texels, cells_x, i), us[i], vs[i])
            for k in range(blended):
                i = span(flags[k])
                coarse = _bilinear(gather(texels, cells_y, i), coarse_us[i], coarse_vs[i])
                grain[i] += (coarse - grain[i]) * (to_floats(bits_as_ints(density[i]) & 0x7FFFFF) * (1 / 0x800000))

            for at in range(0, count, LANES):
                i = span(at)
                below = most(lamp[1] - py[i], 0.1)
                lift = below / lamp[3] * SHADOW_OFFSET
                slope = root(most(1 - ny[i] * ny[i], 0))
                lit[i] = 1 / most(below - SHADOW_BIAS - lift * slope, 0.05)
                su = _clamp((px[i] + nx[i] * lift - lamp[0]) * lamp[3] / below + middle, 0.0, edge)
                sv = _clamp((lamp[2] - pz[i] - nz[i] * lift) * lamp[3] / below + middle, 0.0, edge)
                cells_x[i], cells_y[i] = to_ints(su), to_ints(sv)
                us[i], vs[i] = su - to_floats(cells_x[i]), sv - to_floats(cells_y[i])
                flags[i] = cells_y[i] * side + cells_x[i]
            for p in range(count):
                colours[p] = lanes_set(square(shadows, flags[p], side) > lit[p])
            for at in range(0, count, LANES):
                i = span(at)
                bits, u, v = colours[i], us[i], vs[i]
                lit[i] = 1
                if lanes_set(bits != 0):
                    outer = _blocked(bits, u) * (1 - v) + _blocked(bits >> 12, u) * v
                    lit[i] = 1 - (outer + _blocked(bits >> 4, u) + _blocked(bits >> 8, u)) * (1 / 9)

            for at in range(0, count, LANES):
                i = span(at)
                front, clear = most(facing[i], 0), opens[i]
                key = lit[i] * (0.4 + 0.6 * clear)
                if len(lights) > 1:  # One light alone never comes to more than 1.
                    key = key / most(total[i], 1)
                soft = AMBIENT * (1 + SKY * most(ny[i], 0) + 0.12 * nx[i]) * clear
                soft += FILL * fill[i] * (0.25 + 0.75 * front) * (0.3 + 0.7 * clear)
                direct = KEY * diffuse[i] * key
                if lanes_set(mirror[i] + glow[i] > 0):
                    # What a mirror would show: a dim floor, a bright ceiling, and two bright walls.
                    rx, ry = 2 * front * nx[i] - vx[i], 2 * front * ny[i] - vy[i]
                    band = _clamp(1.4 - 4 * magnitude(magnitude(rx) - 0.55), 0.0, 1.0)
                    room = (0.42 + 0.5 * _clamp(ry * 1.5 + 0.5, 0.0, 1.0) + 0.3 * band) * clear
                    soft, direct = soft + (room - soft) * mirror[i], direct * (1 - 0.6 * mirror[i])
                    soft, direct = soft + (1.5 - soft) * glow[i], direct * (1 - glow[i])
                white = shine[i] * (gleam[i] * key * 1.6 + 0.45 * fill[i] * _highlight(front * front, tight[i] * 1.5))
                fill[i], diffuse[i], gleam[i] = soft, direct, white
            for at in range(0, count, LANES):
                i = span(at)
                soft, direct, white, paint = fill[i], diffuse[i], gleam[i], paints[i]
                figure = (grain[i] - 128) * (1 / 256)
                r = to_floats(paint & 255) * (1 / 255) * (1 + figure - figure * warmth[i])
                g = to_floats(paint >> 8 & 255) * (1 / 255) * (1 + figure)
                b = to_floats(paint >> 16 & 255) * (1 / 255) * (1 + figure + figure * warmth[i])
                r = most(r * r * (soft + direct * KEY_TINT[0]) + white, 0)
                g = most(g * g * (soft + direct * KEY_TINT[1]) + white, 0)
                b = most(b * b * (soft + direct * KEY_TINT[2]) + white, 0)
                if lanes_set(most(r, most(g, b)) > KNEE):
                    r, g, b = _compress(r), _compress(g), _compress(b)
                share = pick(owners[i] != 0, to_floats(shares[i]), 0)
                r, g, b = root(r) * 255 * share, root(g) * 255 * share, root(b) * 255 * share
                colours[i] = to_ints(r) | to_ints(g) << 10 | to_ints(b) << 20

            for p in range(stretch, count):
                colours[columns[p]] += colours[p]
            for p in range(stretch):
                ids[y, np.uint64(left + p)] = named[p]
            for p in range(stretch):
                colour = I(colours[p] + 0x200802)  # Three sums of four samples, ten bits each, rounded.
                for channel in range(3):
                    rgb[y, np.uint64(3 * (left + p) + channel)] = I(colour >> (10 * channel + 2))
            for at in range(0, count, LANES):
                i = span(at)
                cells = cells_x[i] >> _CELL_BITS & 63 | (cells_y[i] >> _CELL_BITS & 63) << 8
                colours[i] = cells | columns[i] + left >> _TILE_BITS << 16
            for k in range(_runs(colours, count, flags, listed)):
                cell = colours[listed[k]]
                reads[y // TILE, np.uint32(cell >> 16), 0] |= 1 << (cell & 63)
                reads[y // TILE, np.uint32(cell >> 16), 1] |= 1 << (cell >> 8 & 63)
