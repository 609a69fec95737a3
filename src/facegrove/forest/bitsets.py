"""Sets of 1,024 samples for Numba kernels, one bit each, held in vector registers.

In memory a set is one row of a uint16 array. Sample `i` is bit `i // WORDS` of word `i % WORDS`, so the same bit of
all words belongs to neighbouring samples. Nothing here checks bounds.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, register_model

from facegrove.forest.table import aligned_empty

WORDS, WORD_BITS = 64, 16
SET_SIZE = WORDS * WORD_BITS

_FALSE = ir.IntType(1)(0)
_WORD = ir.IntType(WORD_BITS)
_WORDS = ir.VectorType(_WORD, WORDS)


class _Bitset(types.Type):
    pass


_BITSET = _Bitset("Bitset")


@register_model(_Bitset)
class _BitsetModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Bitset) -> None:
        super().__init__(manager, kind, _WORDS)


def make_sets(count: int, fill: int | None = None) -> np.ndarray:
    sets = aligned_empty(count * WORDS, np.uint16).reshape(count, WORDS)
    if fill is not None:
        sets.fill(fill)
    return sets


def _operation(result: Any, emit: Callable[..., Any]) -> Any:
    """Make `emit(builder, *arguments)` callable in kernels. It gets an array as a pointer to its sets."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def unpacked(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.Array):
                return builder.bitcast(context.make_array(kind)(context, builder, value).data, _WORDS.as_pointer())
            return value if kind == _BITSET else context.cast(builder, value, kind, types.intp)

        return emit(builder, *map(unpacked, signature.args[0], cgutils.unpack_tuple(builder, values[0]), strict=True))

    def typed(typing_context: Any, *arguments: Any) -> Any:
        return result(types.StarArgTuple.from_types(arguments)), lower

    return intrinsic(typed)


def _store(builder: Any, sets: Any, row: Any, members: Any) -> None:
    builder.store(members, builder.gep(sets, [row]), align=2)


def _append_bit(builder: Any, numbers: Any, members: Any, bit: Any) -> Any:
    first = builder.insert_element(_WORDS(None), builder.trunc(bit, _WORD), _WORD(0))
    shifts = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WORDS)(None))
    return builder.or_(builder.add(numbers, numbers), builder.and_(builder.lshr(members, shifts), _WORDS([1] * WORDS)))


def _has_any(builder: Any, members: Any) -> Any:
    lanes = builder.bitcast(members, ir.VectorType(ir.IntType(64), SET_SIZE // 64))
    flags = builder.bitcast(builder.icmp_unsigned("!=", lanes, lanes.type(None)), ir.IntType(lanes.type.count))
    return builder.icmp_unsigned("!=", flags, flags.type(0))


no_samples = _operation(_BITSET, lambda builder: _WORDS(None))
load_set = _operation(_BITSET, lambda builder, sets, row: builder.load(builder.gep(sets, [row]), align=2))
store_set = _operation(types.void, _store)
has_any = _operation(types.boolean, _has_any)
both = _operation(_BITSET, ir.IRBuilder.and_)
either = _operation(_BITSET, ir.IRBuilder.or_)
just_one = _operation(_BITSET, ir.IRBuilder.xor)
bit_length = _operation(types.intp, lambda builder, n: builder.sub(n.type(n.type.width), builder.ctlz(n, _FALSE)))
trailing_zeros = _operation(types.intp, lambda builder, n: builder.cttz(n, _FALSE))
append_bit = _operation(_BITSET, _append_bit)
"""`append_bit(numbers, members, bit)` takes words for numbers: it doubles each, and adds that bit of `members`."""
