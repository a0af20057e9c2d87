"""The vector instructions for `lanes.py`. LLVM splits them to suit each processor's registers."""

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from agogic.kernels import lanes, machine
from agogic.kernels.lanes import LANES

FLOAT_FLAGS = ("contract", "nsz")
INDEX = ir.IntType(32)
# Widest first: a processor's feature, the lanes that it takes, and its instruction for `pair_products`.
PAIR_INSTRUCTIONS = (("+avx512bw", 16, "avx512.pmaddw.d.512"), ("+avx2", 8, "avx2.pmadd.wd"))


class Lanes(types.Type):
    def __init__(self, number: types.Type) -> None:
        super().__init__(f"Lanes({number})")
        self.number = number


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.number).get_value_type(), LANES))


FLOATS, INTEGERS = Lanes(types.float32), Lanes(types.int32)


def _typed(function: Callable[..., Any], result_of: Callable[..., Any]) -> None:
    type_callable(function)(lambda _: result_of)


def _as_lanes(context: Any, builder: Any, kind: types.Type, value: Any, wanted: Lanes) -> Any:
    if isinstance(kind, Lanes):
        return value
    vector = context.get_value_type(wanted)
    first = builder.insert_element(vector(ir.Undefined), context.cast(builder, value, kind, wanted.number), INDEX(0))
    return _picked(builder, first, first, [0] * LANES)


def _picked(builder: Any, first: Any, second: Any, places: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(INDEX, len(places))(list(places)))


def _called(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    declared = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, declared, name), arguments)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (kind, index_kind), (array, index) = signature.args[:2], arguments[:2]
    if isinstance(index_kind, types.BaseTuple):
        indices = list(zip(cgutils.unpack_tuple(builder, index), cast(Any, index_kind), strict=True))
    else:
        indices = [(index, index_kind)]
    places = [context.cast(builder, *each, types.intp) for each in indices]
    first = cgutils.get_item_pointer(context, builder, kind, context.make_array(kind)(context, builder, array), places)
    return builder.bitcast(first, context.get_value_type(Lanes(kind.dtype)).as_pointer())


def _lanes_of(array: types.Array) -> Lanes | None:
    return Lanes(array.dtype) if array.layout == "C" else None


_typed(lanes.load, lambda array, index: _lanes_of(array))
_typed(lanes.store, lambda array, index, value: types.none if value == _lanes_of(array) else None)
_typed(lanes.broadcast, lambda number: FLOATS if isinstance(number, types.Float) else INTEGERS)
_typed(lanes.square_root, lambda value: FLOATS if value == FLOATS else None)
_typed(lanes.place_of_largest, lambda value: types.intp if value == FLOATS else None)
_typed(lanes.where_larger, lambda left, right, chosen, otherwise: chosen if left == right == FLOATS else None)
_typed(lanes.total, lambda value: value.number if value != INTEGERS else None)


@lower_builtin(lanes.load, types.Array, types.Any)
def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_address(context, builder, signature, arguments), align=4)


@lower_builtin(lanes.store, types.Array, types.Any, Lanes)
def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)
    return context.get_dummy_value()


@lower_builtin(lanes.broadcast, types.Number)
def _broadcast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _as_lanes(context, builder, signature.args[0], arguments[0], signature.return_type)


@lower_builtin(lanes.square_root, Lanes)
def _square_root(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _called(builder, f"llvm.sqrt.v{LANES}f32", arguments[0].type, *arguments)


def _folded(builder: Any, values: Any, combine: Callable[..., Any]) -> Any:
    """All the lanes combined into one number."""
    while half := values.type.count // 2:
        values = combine(builder, *(_picked(builder, values, values, range(at, at + half)) for at in (0, half)))
    return builder.extract_element(values, INDEX(0))


@lower_builtin(lanes.total, Lanes)
def _total(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _folded(builder, arguments[0], ir.IRBuilder.fadd)


@lower_builtin(lanes.place_of_largest, Lanes)
def _place_of_largest(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (kind,), (values,), bits = signature.args, arguments, ir.IntType(LANES)
    largest = _as_lanes(context, builder, kind.number, _folded(builder, values, _choosing(">")), kind)
    places = builder.bitcast(builder.fcmp_unordered("==", values, largest), bits)
    return builder.zext(builder.cttz(places, cgutils.true_bit), context.get_value_type(types.intp))


@lower_builtin(lanes.where_larger, Lanes, Lanes, Lanes, Lanes)
def _where_larger(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", *arguments[:2]), *arguments[2:])


def _pair_products(builder: Any, left: Any, right: Any) -> Any:
    for feature, width, instruction in PAIR_INSTRUCTIONS:
        if feature in machine.PROCESSOR[2].split(","):
            parts = []
            for first in range(0, LANES, width):
                halves = (_picked(builder, each, each, range(first, first + width)) for each in (left, right))
                pairs = (builder.bitcast(each, ir.VectorType(ir.IntType(16), 2 * width)) for each in halves)
                parts.append(_called(builder, f"llvm.x86.{instruction}", ir.VectorType(INDEX, width), *pairs))
            return _picked(builder, parts[0], parts[-1], range(LANES))
    half = left.type([16] * LANES)
    lows = (builder.ashr(builder.shl(each, half), half) for each in (left, right))
    return builder.add(builder.mul(*lows), builder.mul(builder.ashr(left, half), builder.ashr(right, half)))


def _choosing(comparison: str) -> Callable[..., Any]:
    def choose(builder: Any, left: Any, right: Any) -> Any:
        compare = builder.icmp_signed if left.type.element == INDEX else builder.fcmp_ordered
        return builder.select(compare(comparison, left, right), left, right)

    return choose


def _arithmetic(of_integers: str, of_floats: str) -> Callable[..., Any]:
    def apply(builder: Any, left: Any, right: Any) -> Any:
        if left.type.element == INDEX:
            return getattr(builder, of_integers)(left, right)
        return getattr(builder, of_floats)(left, right, flags=FLOAT_FLAGS)

    return apply


def _binary(build: Callable[..., Any], *functions: Callable[..., Any]) -> None:
    """The first operand is lanes, and the second is lanes or a number."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        right = _as_lanes(context, builder, signature.args[1], arguments[1], signature.return_type)
        return build(builder, arguments[0], right)

    for function in functions:
        _typed(function, lambda left, right: left if isinstance(left, Lanes) else None)
        lower_builtin(function, Lanes, types.Any)(lower)


_binary(_arithmetic("add", "fadd"), operator.add, operator.iadd)
_binary(_arithmetic("sub", "fsub"), operator.sub)
_binary(_arithmetic("mul", "fmul"), operator.mul, operator.imul)
_binary(_arithmetic("sdiv", "fdiv"), operator.truediv)
_binary(ir.IRBuilder.ashr, operator.rshift)
_binary(ir.IRBuilder.shl, operator.lshift)
_binary(ir.IRBuilder.or_, operator.or_)
_binary(ir.IRBuilder.and_, operator.and_)
_binary(_choosing(">"), lanes.larger)
_binary(_choosing("<"), lanes.smaller)
_binary(_pair_products, lanes.pair_products)
