"""`LANES` numbers as one value in compiled code, so that they stay in the processor's registers.

A loop over an array's row would do the same sums, but at several times the cost.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 16
_compiled: Callable[[Any], Any] = intrinsic
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    pass


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Any) -> None:
        super().__init__(manager, lanes, _VECTOR)  # type: ignore[no-untyped-call]


_TYPE = _Lanes("lanes")


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Of a row in a contiguous array of 32-bit numbers, `LANES` wide."""
    table = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(builder.bitcast(table.data, _VECTOR.as_pointer()), [arguments[1]])


@_compiled
def no_lanes(_: Any) -> Any:
    return _TYPE(), lambda *_: ir.Constant(_VECTOR, None)


@_compiled
def load(_: Any, table: Any, row: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _TYPE(table, row), code


@_compiled
def store(_: Any, table: Any, row: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(table, row, lanes), code


@_compiled
def add_scaled(_: Any, total: Any, factor: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(ir.Constant(_VECTOR, None), arguments[1], ir.IntType(32)(0))
        each = builder.shuffle_vector(
            first, first, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
        )
        product = builder.fmul(each, arguments[2], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    return _TYPE(total, types.float32, lanes), code
