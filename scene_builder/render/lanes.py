"""What kernels need for speed and numba cannot express, in portable LLVM. None of it checks an index."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from scene_builder.render.jit import part

LANES = 16
WORD = 64


def _stack(element: Any) -> Callable[[int], Any]:
    def allocate(typing: Any, count: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            memory = cgutils.alloca_once(builder, context.get_data_type(element), size=count.literal_value)
            memory.align = 64
            return memory

        return types.CPointer(element)(count), emit

    return cast(Callable[[int], Any], intrinsic(prefer_literal=True)(allocate))


def _splat(builder: Any, value: Any, lanes: int = LANES) -> Any:
    blank = ir.VectorType(value.type, lanes)(ir.Undefined)
    first = builder.insert_element(blank, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), lanes)([0] * lanes))


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, lanes: int = LANES) -> Any:
    element = builder.gep(context.make_array(kind)(context, builder, array).data, [index])
    return builder.bitcast(element, ir.VectorType(context.get_data_type(kind.dtype), lanes).as_pointer())


def _keep_nearer(typing: Any, nearness: Any, marks: Any, at: Any, count: Any, x: Any, line: Any, mark: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        index, remaining, column, ramp, own = arguments[2:]
        depths, labels = (_address(context, builder, signature.args[i], arguments[i], index) for i in (0, 1))
        columns = builder.fadd(_splat(builder, column), ir.VectorType(column.type, LANES)([*map(float, range(LANES))]))
        base, slope = (_splat(builder, value) for value in cgutils.unpack_tuple(builder, ramp))
        new = builder.fptrunc(builder.fadd(base, builder.fmul(slope, columns)), ir.VectorType(ir.FloatType(), LANES))
        old = builder.load(depths, align=4)
        inside = builder.icmp_signed("<", ir.VectorType(own.type, LANES)([*range(LANES)]), _splat(builder, remaining))
        nearer = builder.and_(inside, builder.fcmp_ordered(">", new, old))
        passed = builder.icmp_unsigned("!=", builder.bitcast(nearer, ir.IntType(LANES)), ir.IntType(LANES)(0))
        with builder.if_then(passed):
            builder.store(builder.select(nearer, _splat(builder, own), builder.load(labels, align=4)), labels, align=4)
            builder.store(builder.select(nearer, new, old), depths, align=4)
        return passed

    return types.boolean(nearness, marks, types.intp, types.int32, types.float64, line, types.int32), emit


def _exceed(typing: Any, values: Any, at: Any, width: Any, limit: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def joined(first: Any, second: Any) -> Any:
            lanes = 2 * first.type.count
            return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), lanes)([*range(lanes)]))

        array, index, step, bound = arguments
        starts = (builder.add(index, builder.mul(step, step.type(row))) for row in range(4))
        a, b, c, d = (builder.load(_address(context, builder, values, array, start, 4), align=4) for start in starts)
        above = builder.fcmp_ordered(">", joined(joined(a, b), joined(c, d)), _splat(builder, bound, 16))
        return builder.zext(builder.bitcast(above, ir.IntType(16)), ir.IntType(32))

    return types.int32(values, types.intp, types.intp, types.float32), emit


def _any_between(typing: Any, values: Any, at: Any, step: Any, share: Any, ceiling: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, index, offset, factor, most = arguments
        starts = index, builder.add(index, offset), builder.sub(index, offset)
        own, after, before = (builder.load(_address(context, builder, values, array, i), align=4) for i in starts)
        both = builder.fadd(after, before)
        above = builder.fcmp_ordered(">", both, builder.fmul(own, _splat(builder, factor)))
        between = builder.and_(above, builder.fcmp_ordered("<", both, _splat(builder, most)))
        return builder.icmp_unsigned("!=", builder.bitcast(between, ir.IntType(LANES)), ir.IntType(LANES)(0))

    return types.boolean(values, types.intp, types.intp, types.float32, types.float32), emit


def _set_bits(typing: Any, flags: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.VectorType(ir.IntType(32), WORD)
        word = builder.load(builder.bitcast(builder.gep(arguments[0], [arguments[1]]), wide.as_pointer()), align=4)
        return builder.bitcast(builder.icmp_signed("!=", word, wide([0] * WORD)), ir.IntType(WORD))

    return types.int64(flags, types.intp), emit


def _lowest_bit(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, given: builder.cttz(given[0], cgutils.false_bit)


def _fetch(typing: Any, values: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        scratch = isinstance(values, types.CPointer)
        data = arguments[0] if scratch else context.make_array(values)(context, builder, arguments[0]).data
        return builder.load_atomic(builder.gep(data, [arguments[1]]), "monotonic", 4)

    return types.int32(values, types.intp), emit


def _prefetch(typing: Any, values: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, int32 = _address(context, builder, values, *arguments), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, int32, int32, int32])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [builder.bitcast(address, cgutils.voidptr_t), int32(0), int32(3), int32(1)])

    return types.void(values, types.intp), emit


# Scratch arrays of a constant length. They can overlap no argument, so the compiler dares to vectorise loops over them.
stack_floats: Callable[[int], NDArray[np.float32]] = _stack(types.float32)
stack_ints: Callable[[int], NDArray[np.int32]] = _stack(types.int32)

# The depth test for up to LANES samples from flat index `at` and column `x`, against `line[0] + line[1] * column`.
# Tells whether any passed. It touches all LANES whatever `count` is, so the arrays need that much room after their end.
# Depth is written last, so a caller that wants no marks can give the same memory for both.
keep_nearer: Callable[..., bool] = intrinsic(_keep_nearer)

# A bit for each value that exceeds the limit, in the square of four by four from flat index `at` in rows of `width`.
exceed: Callable[[NDArray[np.float32], int, int, np.float32], int] = intrinsic(_exceed)

# Whether, for any of LANES values from flat index `at`, the two that lie `step` after and before it add up to more than
# `share` times it, and to less than `ceiling`.
any_between: Callable[[NDArray[np.float32], int, int, np.float32, np.float32], bool] = intrinsic(_any_between)

# One int of an array or of scratch, by a load that is never made into a vector gather, as plain loads are faster.
fetch: Callable[[NDArray[np.int32], int], np.int32] = intrinsic(_fetch)

# Asks for the value at a flat index to be brought into the cache, and does not wait for it.
prefetch: Callable[[NDArray[np.int32], int], None] = intrinsic(_prefetch)

_bits_from: Callable[[NDArray[np.int32], int], int] = intrinsic(_set_bits)
_lowest: Callable[[int], int] = intrinsic(_lowest_bit)


@part
def where(flags: NDArray[np.int32], count: int, listed: NDArray[np.int32]) -> int:
    """Lists and counts the scratch flags that are set. It reads on to a multiple of WORD."""
    found = 0
    for at in range(0, count, WORD):
        bits = _bits_from(flags, at)
        if count - at < WORD:
            bits &= (1 << count - at) - 1
        while bits:
            listed[found] = at + _lowest(bits)
            found += 1
            bits &= bits - 1
    return found
