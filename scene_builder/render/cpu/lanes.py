"""Vectors for kernels, in portable LLVM. None of this checks an index.

`values[span(at)]` reads or writes LANES values from the flat index `at` of an array or of scratch. Operators then work
lane by lane. A plain number takes the type of the vector that it meets, and is rounded to single precision if need be.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from scene_builder.render.jit import part

Lanes: TypeAlias = Any
Scratch: TypeAlias = Any

FEATURES = (get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES).split(",")
# As many floats as a register holds. No pixel depends on it, and numba keeps a cache for each set of features.
LANES = 16 if "+avx512f" in FEATURES else 8
WORD = 64
COUNTING = np.arange(WORD, dtype=np.int32)

_INT = ir.IntType(32)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"{dtype}x{count}")


class _Span(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"span{count}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.count))


@register_model(_Span)
class _SpanModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Span) -> None:
        super().__init__(manager, kind, ir.IntType(64))


def _intrinsic(define: Callable[..., Any]) -> Callable[..., Any]:
    """`define` takes the types of the arguments, and gives a signature and a function that emits the code."""
    return cast(Callable[..., Any], intrinsic(prefer_literal=True)(define))


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(order))(order))


def _widened(context: Any, builder: Any, value: Any, given: Any, wanted: _Vector) -> Any:
    """A number in every lane, or a vector as it is."""
    if isinstance(given, _Vector):
        return value
    blank = context.get_value_type(wanted)(ir.Undefined)
    first = builder.insert_element(blank, context.cast(builder, value, given, wanted.dtype), _INT(0))
    return _shuffle(builder, first, blank, [0] * wanted.count)


def _common(*kinds: Any) -> _Vector | None:
    """The type of the vectors among some operands, if there are any and they agree."""
    vectors = {kind for kind in kinds if isinstance(kind, _Vector)}
    return vectors.pop() if len(vectors) == 1 else None


def _address(context: Any, builder: Any, kind: Any, values: Any, at: Any, count: int) -> Any:
    data = values if isinstance(kind, types.CPointer) else context.make_array(kind)(context, builder, values).data
    return builder.bitcast(builder.gep(data, [at]), ir.VectorType(data.type.pointee, count).as_pointer())


def _call(builder: Any, name: str, vector: Any, result: Any) -> Any:
    suffix = f"v{vector.type.count}{vector.type.element.intrinsic_name}"
    kind = ir.FunctionType(result, [vector.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}"), [vector])


def _operator(function: Any, on_ints: str, on_floats: str = "") -> None:
    """The names are those of llvmlite's instructions, or the sign of a comparison."""
    compares = not on_ints[0].isalpha()

    def typed(a: Any, b: Any) -> Any:
        kind = _common(a, b)
        return _Vector(types.boolean, kind.count) if kind and compares else kind

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        kind = cast(_Vector, _common(*signature.args))
        a, b = (_widened(context, builder, *operand, kind) for operand in zip(given, signature.args, strict=True))
        floats = isinstance(kind.dtype, types.Float)
        if compares:
            return (builder.fcmp_ordered if floats else builder.icmp_signed)(on_ints, a, b)
        return getattr(builder, on_floats if floats else on_ints)(a, b)

    type_callable(function)(lambda _: typed)
    for pair in (_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector):
        lower_builtin(function, *pair)(emit)


for _row in (
    (operator.add, "add", "fadd"),
    (operator.iadd, "add", "fadd"),
    (operator.sub, "sub", "fsub"),
    (operator.mul, "mul", "fmul"),
    (operator.truediv, "sdiv", "fdiv"),
    (operator.and_, "and_"),
    (operator.or_, "or_"),
    (operator.lshift, "shl"),
    (operator.rshift, "ashr"),
    (operator.lt, "<"),
    (operator.gt, ">"),
    (operator.ne, "!="),
):
    _operator(*_row)

type_callable(operator.getitem)(
    lambda _: lambda values, at: _Vector(values.dtype, at.count) if isinstance(at, _Span) else None
)
type_callable(operator.setitem)(
    lambda _: (
        lambda values, at, new: (
            types.none if isinstance(at, _Span) and _common(_Vector(values.dtype, at.count), new) else None
        )
    )
)


def _load(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    values, at = signature.args
    return builder.load(_address(context, builder, values, given[0], given[1], at.count), align=1)


def _store(context: Any, builder: Any, signature: Any, given: Any) -> None:
    values, at, new = signature.args
    vector = _widened(context, builder, given[2], new, _Vector(values.dtype, at.count))
    builder.store(vector, _address(context, builder, values, given[0], given[1], at.count), align=1)


for _memory in types.Array, types.CPointer:
    lower_builtin(operator.getitem, _memory, _Span)(_load)
    lower_builtin(operator.setitem, _memory, _Span, types.Any)(_store)


@_intrinsic
def span(typing: Any, at: Any, count: Any = None) -> Any:
    """An index for `count` values from `at`, or for LANES of them."""
    kind = _Span(getattr(count, "literal_value", LANES))
    return kind(types.intp, count or types.Omitted(None)), lambda context, builder, _, given: given[0]


@_intrinsic
def splat(typing: Any, value: Any, count: Any) -> Any:
    """A number in each of `count` lanes."""
    kind = _Vector(value, count.literal_value)
    return kind(value, count), lambda context, builder, _, given: _widened(context, builder, given[0], value, kind)


@_intrinsic
def pick(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    """`yes` in the lanes where `mask` holds, and `no` in the others. One of the two must be a vector."""
    kind = cast(_Vector, _common(yes, no))

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        chosen = _widened(context, builder, given[1], yes, kind), _widened(context, builder, given[2], no, kind)
        return builder.select(given[0], *chosen)

    return kind(mask, yes, no), emit


def _extreme(sign: str) -> Callable[[Lanes, Lanes], Lanes]:
    def define(typing: Any, a: Any, b: Any) -> Any:
        kind = cast(_Vector, _common(a, b))

        def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
            x, y = _widened(context, builder, given[0], a, kind), _widened(context, builder, given[1], b, kind)
            compare = builder.fcmp_ordered if isinstance(kind.dtype, types.Float) else builder.icmp_signed
            return builder.select(compare(sign, x, y), x, y)

        return kind(a, b), emit

    return _intrinsic(define)


def _unary(name: str, *, reduces: bool = False) -> Callable[[Lanes], Lanes]:
    def define(typing: Any, values: Any) -> Any:
        kind = values.dtype if reduces else values
        return kind(values), lambda context, builder, _, v: _call(builder, name, v[0], context.get_value_type(kind))

    return _intrinsic(define)


def _conversion(dtype: Any, instruction: str) -> Callable[[Lanes], Lanes]:
    def define(typing: Any, values: Any) -> Any:
        kind = _Vector(dtype, values.count)

        def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
            return getattr(builder, instruction)(given[0], context.get_value_type(kind))

        return kind(values), emit

    return _intrinsic(define)


def _stack(dtype: Any) -> Callable[[int], Scratch]:
    def define(typing: Any, count: Any) -> Any:
        def emit(context: Any, builder: Any, *_: Any) -> Any:
            memory = cgutils.alloca_once(builder, context.get_data_type(dtype), size=count.literal_value)
            memory.align = 64
            return memory

        return types.CPointer(dtype)(count), emit

    return _intrinsic(define)


most, least = _extreme(">"), _extreme("<")  # Where the first is NaN, they give the second.
root, floor, ceil, magnitude = map(_unary, ("sqrt", "floor", "ceil", "fabs"))
highest, lowest = _unary("vector.reduce.smax", reduces=True), _unary("vector.reduce.smin", reduces=True)  # Of ints.
joined = _unary("vector.reduce.or", reduces=True)
to_ints, to_floats = _conversion(types.int32, "fptosi"), _conversion(types.float32, "sitofp")
to_singles = _conversion(types.float32, "fptrunc")
bits_as_ints, bits_as_floats = _conversion(types.int32, "bitcast"), _conversion(types.float32, "bitcast")
stack_floats, stack_ints = _stack(types.float32), _stack(types.int32)  # Scratch of a constant length.


@_intrinsic
def lanes_set(typing: Any, mask: Any) -> Any:
    """A bit for each lane where the mask holds."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.zext(builder.bitcast(given[0], ir.IntType(mask.count)), ir.IntType(WORD))

    return types.int64(mask), emit


@_intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, given: builder.cttz(given[0], cgutils.true_bit)


@_intrinsic
def square(typing: Any, values: Any, at: Any, width: Any) -> Any:
    """The four by four values from `at`, in rows of `width`."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        starts = (builder.add(given[1], builder.mul(given[2], given[2].type(row))) for row in range(4))
        a, b, c, d = (builder.load(_address(context, builder, values, given[0], at, 4), align=4) for at in starts)
        halves = _shuffle(builder, a, b, [*range(8)]), _shuffle(builder, c, d, [*range(8)])
        return _shuffle(builder, *halves, [*range(16)])

    return _Vector(values.dtype, 16)(values, types.intp, types.intp), emit


@_intrinsic
def put_transposed(typing: Any, values: Any, at: Any, width: Any, new: Any) -> Any:
    """Writes each column of a `square` as a row of four."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> None:
        for row in range(4):
            start = builder.add(given[1], builder.mul(given[2], given[2].type(row)))
            column = _shuffle(builder, given[3], given[3], [*range(row, 16, 4)])
            builder.store(column, _address(context, builder, values, given[0], start, 4), align=4)

    return types.void(values, types.intp, types.intp, new), emit


@_intrinsic
def gather(typing: Any, values: Any, indices: Any, at: Any) -> Any:
    """The 32 bits at each of `indices[at]`, by plain loads, which are faster than a processor's own gather."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        vector = ir.VectorType(_INT, at.count)(ir.Undefined)
        for lane in range(at.count):
            index = builder.load(builder.gep(given[1], [builder.add(given[2], given[2].type(lane))]))
            address = builder.bitcast(_address(context, builder, values, given[0], index, 1), _INT.as_pointer())
            vector = builder.insert_element(vector, builder.load(address, align=1), _INT(lane))
        return vector

    return _Vector(types.int32, at.count)(values, indices, at), emit


@_intrinsic
def prefetch(typing: Any, values: Any, at: Any) -> Any:
    """Asks for a value to be brought into the cache, and does not wait for it. Any index is safe."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> None:
        address = builder.bitcast(_address(context, builder, values, given[0], given[1], 1), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, _INT(0), _INT(3), _INT(1)])

    return types.void(values, types.intp), emit


@_intrinsic
def pointer(typing: Any, address: Any, kind: Any) -> Any:
    """What lies at an address, such as that of a mesh's array, as values of a numpy type."""
    pointed = types.CPointer(kind.instance_type)

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.inttoptr(given[0], context.get_value_type(pointed))

    return pointed(types.intp, kind), emit


@part
def where(flags: Scratch, count: int, listed: Scratch) -> int:
    """Lists and counts the flags that are set. It reads on to a multiple of WORD."""
    found = 0
    for at in range(0, count, WORD):
        bits = lanes_set(flags[span(at, WORD)] != 0)
        if count - at < WORD:
            bits &= (1 << count - at) - 1
        while bits:
            listed[found] = at + lowest_bit(bits)
            found += 1
            bits &= bits - 1
    return found
