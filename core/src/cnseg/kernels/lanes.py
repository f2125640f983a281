"""Explicit vector arithmetic for kernels: `WIDTH` single-precision numbers as one value.

Lanes add, subtract, multiply and divide with each other and with numbers, and live in registers.
LLVM maps them to whatever vector instructions the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

WIDTH = 32
Lanes = Any
Rows = NDArray[np.float32]
"""A C-ordered array of shape (rows, `WIDTH`)."""

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INDEX = ir.IntType(32)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    indices = ir.Constant(ir.VectorType(_INDEX, len(order)), order)
    return builder.shuffle_vector(vector, vector, indices)


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(ir.Constant(_VECTOR, None), number, _INDEX(0))
    return _shuffled(builder, first, [0] * WIDTH)


def _elementwise(emit: Callable[..., Any], result: Any = _LANES) -> Any:
    """A function of two values, each lanes or a number, from the instructions that `emit` adds."""

    def typer(typing: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(values, signature.args, strict=True)
            return emit(builder, *(_as_vector(context, builder, *pair) for pair in pairs))

        return result(a, b), generate

    return intrinsic(typer)


def _define(operators: tuple[Any, ...], instruction: str) -> None:
    compute = _elementwise(lambda code, a, b: getattr(code, instruction)(a, b, flags=["contract"]))
    for symbol in operators:
        overload(symbol)(lambda a, b: (lambda a, b: compute(a, b)) if _LANES in (a, b) else None)


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub, operator.isub), "fsub")
_define((operator.mul, operator.imul), "fmul")
_define((operator.truediv,), "fdiv")

maximum = _elementwise(lambda code, a, b: code.select(code.fcmp_ordered(">", a, b), a, b))
minimum = _elementwise(lambda code, a, b: code.select(code.fcmp_ordered("<", a, b), a, b))
at_least = _elementwise(
    lambda builder, a, b: builder.zext(
        builder.bitcast(builder.fcmp_ordered(">=", a, b), ir.IntType(WIDTH)), ir.IntType(64)
    ),
    types.int64,
)
"""An integer with one bit set for each lane in which the first is at least the second."""


def _row_pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    row = context.cast(builder, values[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, builder.extract_value(array.shape, 0), 0)
    return builder.gep(builder.bitcast(array.data, _VECTOR.as_pointer()), [row])


def _holds_rows(kind: Any) -> bool:
    return (kind.dtype, kind.ndim, kind.layout) == (types.float32, 2, "C")


@intrinsic  # type: ignore[untyped-decorator]
def load(typing: Any, rows: Any, row: Any) -> Any:
    """`rows[row]` as lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row_pointer(context, builder, signature, values), align=4)

    return (_LANES(rows, row), generate) if _holds_rows(rows) else None


@intrinsic  # type: ignore[untyped-decorator]
def store(typing: Any, rows: Any, row: Any, value: Any) -> Any:
    """`rows[row] = value`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _as_vector(context, builder, values[2], signature.args[2])
        builder.store(vector, _row_pointer(context, builder, signature, values), align=4)
        return context.get_dummy_value()

    return (types.none(rows, row, value), generate) if _holds_rows(rows) else None


@intrinsic  # type: ignore[untyped-decorator]
def filled(typing: Any, number: Any) -> Any:
    """The number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_vector(context, builder, values[0], signature.args[0])

    return _LANES(number), generate


@intrinsic  # type: ignore[untyped-decorator]
def total(typing: Any, value: Any) -> Any:
    """The sum over the lanes, in an order that is the same on every processor."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, half = values[0], WIDTH // 2
        while half:
            lower = _shuffled(builder, vector, list(range(half)))
            vector = builder.fadd(lower, _shuffled(builder, vector, list(range(half, 2 * half))))
            half //= 2
        return builder.extract_element(vector, _INDEX(0))

    return types.float32(value), generate


@intrinsic  # type: ignore[untyped-decorator]
def sqrt(typing: Any, value: Any) -> Any:
    """The square root of each lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        root = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{WIDTH}f32")
        return builder.call(root, values)

    return _LANES(value), generate
