"""What kernels need for speed and numba cannot express, in portable LLVM. None of it checks an index."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

LANES = 16


def _stack(element: Any) -> Callable[[int], Any]:
    def allocate(typing: Any, count: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return cgutils.alloca_once(builder, context.get_data_type(element), size=count.literal_value)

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


def _exceed(typing: Any, values: Any, at: Any, limit: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        four = builder.load(_address(context, builder, values, arguments[0], arguments[1], 4), align=4)
        above = builder.fcmp_ordered(">", four, _splat(builder, arguments[2], 4))
        return builder.zext(builder.bitcast(above, ir.IntType(4)), ir.IntType(32))

    return types.int32(values, types.intp, types.float32), emit


# Scratch arrays of a constant length. They can overlap no argument, so the compiler dares to vectorise loops over them.
stack_floats: Callable[[int], NDArray[np.float32]] = _stack(types.float32)
stack_ints: Callable[[int], NDArray[np.int32]] = _stack(types.int32)

# The depth test for up to LANES samples from flat index `at` and column `x`, against `line[0] + line[1] * column`.
# Tells whether any passed. It touches all LANES whatever `count` is, so the arrays need that much room after their end.
# Depth is written last, so a caller that wants no marks can give the same memory for both.
keep_nearer: Callable[..., bool] = intrinsic(_keep_nearer)

# A bit for each of the four values from flat index `at` that exceeds the limit.
exceed: Callable[[NDArray[np.float32], int, np.float32], int] = intrinsic(_exceed)
