"""A row of 64 bytes as one value in compiled code, so that it stays in the processor's registers.

A loop over the row would do the same work at several times the cost. A row is `LANES` floats,
`SHORTS` whole numbers of 16 bits, or `BITS` bits in eight 64-bit words. Bits combine with `&`, `|`
and `^`, and whole numbers with the other functions at the end of this file. There, a plain number
stands for a row that has it in every place.
"""

import operator
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

LANES, SHORTS, BITS = 16, 32, 512
_VECTORS = {
    types.float32: ir.VectorType(ir.FloatType(), LANES),
    types.int16: ir.VectorType(ir.IntType(16), SHORTS),
    types.uint64: ir.VectorType(ir.IntType(64), BITS // 64),
}
_compiled: Callable[[Any], Any] = intrinsic


class _Row(types.Type):
    def __init__(self, element: Any) -> None:
        super().__init__(f"row of {element}")
        self.element = element


@register_model(_Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: _Row) -> None:
        super().__init__(manager, row, _VECTORS[row.element])  # type: ignore[no-untyped-call]


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of a row in a contiguous table."""
    kind = signature.args[0]
    table = context.make_array(kind)(context, builder, arguments[0])
    number = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(table.data, _VECTORS[kind.dtype].as_pointer()), [number])


def _repeated(builder: Any, number: Any, vector: Any) -> Any:
    whole = ir.IntType(32)
    first = builder.insert_element(ir.Constant(vector, None), number, whole(0))
    return builder.shuffle_vector(
        first, first, ir.Constant(ir.VectorType(whole, vector.count), None)
    )


@_compiled
def zeros_for(_: Any, table: Any) -> Any:
    return _Row(table.dtype)(table), lambda *_: ir.Constant(_VECTORS[table.dtype], None)


@_compiled
def load(_: Any, table: Any, number: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=2)

    return _Row(table.dtype)(table, number), code


@_compiled
def fetch(_: Any, array: Any, place: Any) -> Any:
    """Has the processor begin to load the element at this place of a contiguous array. The place
    may lie beyond its end."""

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data, whole = context.make_array(array)(context, builder, arguments[0]).data, ir.IntType(32)
        address = builder.gep(data, [context.cast(builder, arguments[1], place, types.intp)])
        bytewise = builder.bitcast(address, ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [bytewise.type, whole, whole, whole])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [bytewise.type], kind)
        builder.call(prefetch, [bytewise, whole(0), whole(3), whole(1)])

    return types.void(array, place), code


@_compiled
def store(_: Any, table: Any, number: Any, row: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=2)

    return types.void(table, number, row), code


@_compiled
def add_scaled(_: Any, total: Any, factor: Any, row: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        each = _repeated(builder, arguments[1], _VECTORS[types.float32])
        product = builder.fmul(each, arguments[2], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    return total(total, types.float32, row), code


@_compiled
def sum_and_carry(_: Any, first: Any, second: Any, third: Any) -> Any:
    """The two binary digits of the sum of three rows of bits."""

    def code(context: Any, builder: Any, signature: Any, rows: Any) -> Any:
        either = builder.xor(rows[0], rows[1])
        carry = builder.or_(builder.and_(rows[0], rows[1]), builder.and_(either, rows[2]))
        digits = builder.xor(either, rows[2]), carry
        return context.make_tuple(builder, signature.return_type, digits)

    return types.UniTuple(first, 2)(first, second, third), code


@_compiled
def has_ones(_: Any, row: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, rows: Any) -> Any:
        whole = ir.IntType(BITS)
        return builder.icmp_unsigned("!=", builder.bitcast(rows[0], whole), whole(0))

    return types.boolean(row), code


@_compiled
def ones_in(_: Any, word: Any) -> Any:
    """How many bits of a 64-bit word are set."""
    return types.int64(types.uint64), lambda _, builder, __, words: builder.ctpop(words[0])


@_compiled
def lowest_one(_: Any, word: Any) -> Any:
    """The place of the lowest bit that is set in a 64-bit word."""
    is_never_zero = ir.IntType(1)(1)
    return types.int64(types.uint64), lambda _, builder, __, w: builder.cttz(w[0], is_never_zero)


def least(first: Any, second: Any) -> Any:
    """The smaller in each place of two arrays or, in compiled code, of two rows."""
    return np.minimum(first, second)


def where_equal(first: Any, second: Any, then: Any, otherwise: Any) -> Any:
    """`then` where the first two are equal, and else `otherwise`. It takes arrays or rows."""
    return np.where(first == second, then, otherwise)


def _define(function: Any, arguments: int, build: Callable[..., Any]) -> None:
    """Teaches Numba a function of rows. `build` is given LLVM's builder, and the rows."""

    @infer_global(function)
    class Typing(AbstractTemplate):
        def generic(self, kinds: Any, _: Any) -> Any:
            return next((kind(*kinds) for kind in kinds if isinstance(kind, _Row)), None)

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        element = signature.return_type.element
        rows = (
            value
            if isinstance(kind, _Row)
            else _repeated(builder, context.cast(builder, value, kind, element), _VECTORS[element])
            for kind, value in zip(signature.args, values, strict=True)
        )
        return build(builder, *rows)

    for kinds in product((_Row, types.Integer), repeat=arguments):
        if _Row in kinds:
            lower_builtin(function, *kinds)(code)


def _choice(comparison: str) -> Callable[..., Any]:
    return lambda b, *rows: b.select(b.icmp_signed(comparison, *rows[:2]), *rows[-2:])


for _name in ("and_", "or_", "xor", "add", "sub", "mul"):
    _define(getattr(operator, _name), 2, getattr(ir.IRBuilder, _name))
_define(operator.rshift, 2, ir.IRBuilder.ashr)
_define(max, 2, _choice(">"))
_define(least, 2, _choice("<"))
_define(where_equal, 4, _choice("=="))
_define(abs, 1, lambda builder, row: _choice(">")(builder, row, builder.neg(row)))
