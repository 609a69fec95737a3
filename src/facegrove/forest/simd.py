"""A short vector of floats for Numba kernels, with NumPy-like arithmetic.

Vectors are LLVM's own, which it maps to whatever registers the CPU has. Every operation is exact IEEE
arithmetic, so all CPUs give the same bits. In a mixed operation, a scalar or a shorter vector is repeated.
Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)


class Vector(types.Type):
    def __init__(self, lanes: int, is_mask: bool = False) -> None:
        self.lanes, self.is_mask = lanes, is_mask
        super().__init__(f"{'Mask' if is_mask else 'Vector'}{lanes}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(ir.IntType(1) if vector.is_mask else _FLOAT, vector.lanes))


def _intrinsic(definition: Callable[..., Any]) -> Any:
    """Kernels call the result without the definition's first argument, which Numba's own annotation misses."""
    return intrinsic(prefer_literal=True)(definition)


def _integers(values: Any) -> Any:
    return ir.Constant(ir.VectorType(_INT, len(values)), list(values))


def _repeated(builder: Any, value: Any, lanes: int) -> Any:
    if not isinstance(value.type, ir.VectorType):
        value = builder.insert_element(ir.Constant(ir.VectorType(value.type, 1), None), value, _INT(0))
    if value.type.count == lanes:
        return value
    return builder.shuffle_vector(value, value, _integers([lane % value.type.count for lane in range(lanes)]))


def _operands(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    floats = [
        value if isinstance(kind, Vector) else context.cast(builder, value, kind, types.float32)
        for kind, value in zip(signature.args, values, strict=True)
    ]
    return [_repeated(builder, value, signature.return_type.lanes) for value in floats]


def _widest(*kinds: Any) -> int:
    return max((kind.lanes for kind in kinds if isinstance(kind, Vector)), default=0)


def _define(function: Any, emit: Callable[[Any, Any, Any], Any], gives_mask: bool = False) -> None:
    @type_callable(function)
    def result_type(context: Any) -> Any:
        return lambda a, b: Vector(_widest(a, b), gives_mask) if _widest(a, b) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *_operands(context, builder, signature, values))

    for pair in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
        lower_builtin(function, *pair)(lower)


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.iadd, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.and_, ir.IRBuilder.and_, gives_mask=True)
_define(operator.lt, lambda builder, a, b: builder.fcmp_ordered("<", a, b), gives_mask=True)
_define(operator.le, lambda builder, a, b: builder.fcmp_ordered("<=", a, b), gives_mask=True)
_define(operator.eq, lambda builder, a, b: builder.fcmp_ordered("==", a, b), gives_mask=True)
_define(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@_intrinsic
def where(typing_context: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(*_operands(context, builder, signature, values))

    return Vector(_widest(mask, chosen, otherwise))(mask, chosen, otherwise), emit


@_intrinsic
def full_like(typing_context: Any, vector: Any, fill: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _operands(context, builder, signature, values)[1]

    return vector(vector, fill), emit


def _item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """A pointer to one item, from arguments that begin with an array and a flat index."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(array.data, [context.cast(builder, values[1], signature.args[1], types.intp)])


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: int) -> Any:
    vector = ir.VectorType(context.get_data_type(signature.args[0].dtype), lanes)
    return builder.bitcast(_item(context, builder, signature, values), vector.as_pointer())


@_intrinsic
def load(typing_context: Any, array: Any, start: Any, size: Any) -> Any:
    """Read bytes or floats from a flat index. `size` is a constant, or a vector of the size wanted."""
    lanes = size.lanes if isinstance(size, Vector) else size.literal_value

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loaded = builder.load(_address(context, builder, signature, values, lanes), align=1)
        return builder.uitofp(loaded, ir.VectorType(_FLOAT, lanes)) if array.dtype == types.uint8 else loaded

    return Vector(lanes)(array, start, size), emit


@_intrinsic
def store(typing_context: Any, array: Any, start: Any, vector: Any) -> Any:
    """Write bytes or floats at a flat index."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, vector.lanes)
        as_bytes = ir.VectorType(ir.IntType(8), vector.lanes)
        builder.store(
            builder.fptoui(values[2], as_bytes) if array.dtype == types.uint8 else values[2], address, align=1
        )

    return types.void(array, start, vector), emit


@_intrinsic
def prefetch(typing_context: Any, array: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_item(context, builder, signature, values), cgutils.voidptr_t)
        for_reading, keep_close, is_data = _INT(0), _INT(3), _INT(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, keep_close, is_data)

    return types.void(array, start), emit


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _extreme(name: str) -> Any:
    @_intrinsic
    def reduce(typing_context: Any, vector: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            result = _call(builder, f"llvm.vector.reduce.{name}.v{vector.lanes}f32", _FLOAT, values[0])
            result.fastmath.add("nnan")
            return result

        return types.float32(vector), emit

    return reduce


least, most = _extreme("fmin"), _extreme("fmax")
"""Of a vector that holds no NaN."""


@_intrinsic
def count(typing_context: Any, mask: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.ctpop(builder.bitcast(values[0], ir.IntType(mask.lanes))), ir.IntType(64))

    return types.int64(mask), emit


@_intrinsic
def argmax(typing_context: Any, scores: Any, tie_breaker: Any) -> Any:
    """The lane and value of the largest score, if that is not negative. `tie_breaker` picks among near ties."""
    lanes = scores.lanes

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # Positive floats sort as their bits do, so the lowest bits can carry the lane through one reduction.
        tie_breaker = builder.and_(builder.trunc(values[1], _INT), _INT(lanes - 1))
        tags = builder.xor(_integers(range(lanes)), _repeated(builder, tie_breaker, lanes))
        keys = builder.and_(builder.bitcast(values[0], tags.type), _integers([-lanes] * lanes))
        best = _call(builder, f"llvm.vector.reduce.smax.v{lanes}i32", _INT, builder.or_(keys, tags))
        lane = builder.zext(builder.xor(builder.and_(best, _INT(lanes - 1)), tie_breaker), ir.IntType(64))
        score = builder.bitcast(builder.and_(best, _INT(-lanes)), _FLOAT)
        return context.make_tuple(builder, signature.return_type, [lane, score])

    return types.Tuple([types.int64, types.float32])(scores, types.int64), emit
