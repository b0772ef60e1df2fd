"""A row of 64 bytes as one value in compiled code, so that it stays in the processor's registers.

A loop over the row would do the same work at several times the cost. A row is `LANES` 32-bit
numbers, or `BITS` bits in eight 64-bit words; bits combine with `&`, `|` and `^`.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

LANES, BITS = 16, 512
_VECTORS = {
    types.float32: ir.VectorType(ir.FloatType(), LANES),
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


@_compiled
def zeros_for(_: Any, table: Any) -> Any:
    return _Row(table.dtype)(table), lambda *_: ir.Constant(_VECTORS[table.dtype], None)


@_compiled
def load(_: Any, table: Any, number: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _Row(table.dtype)(table, number), code


@_compiled
def store(_: Any, table: Any, number: Any, row: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(table, number, row), code


@_compiled
def add_scaled(_: Any, total: Any, factor: Any, row: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        empty, whole = ir.Constant(_VECTORS[types.float32], None), ir.IntType(32)
        first = builder.insert_element(empty, arguments[1], whole(0))
        each = builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(whole, LANES), None))
        product = builder.fmul(each, arguments[2], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    return total(total, types.float32, row), code


def _define(sign: Callable[[Any, Any], Any], instruction: str) -> None:
    @_compiled
    def combined(_: Any, first: Any, second: Any) -> Any:
        return first(first, second), lambda _, builder, __, rows: getattr(builder, instruction)(
            *rows
        )

    @overload(sign)
    def for_rows(first, second):  # type: ignore[no-untyped-def]
        return (lambda first, second: combined(first, second)) if isinstance(first, _Row) else None


for _sign in (operator.and_, operator.or_, operator.xor):
    _define(_sign, _sign.__name__)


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
