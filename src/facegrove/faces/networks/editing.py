"""Making a network give its inner layers."""

import struct
from collections.abc import Sequence

# Where a graph's table lists these two, by the TensorFlow Lite schema.
_OUTPUTS_FIELD, _OPERATORS_FIELD = 8, 10


def rewired(network: bytes, outputs: Sequence[int], input_size: int) -> bytes:
    """The network with these tensors as its outputs, and no layer after them. Only convolutions take another size.

    The flatbuffer is patched, because unpacking and packing it would add a tenth to the time that one photo takes.
    """
    from ai_edge_litert.schema_py_generated import Model

    edited = bytearray(network) + bytes(-len(network) % 4)
    outputs_at = len(edited)
    edited += struct.pack(f"<{1 + len(outputs)}i", len(outputs), *outputs)
    graph = Model.GetRootAs(edited).Subgraphs(0)
    table, places = graph._tab, range(graph.OperatorsLength(), 0, -1)
    n_kept = next(count for count in places if graph.Operators(count - 1).Outputs(0) in outputs)
    struct.pack_into("<I", edited, table.Vector(table.Offset(_OPERATORS_FIELD)) - 4, n_kept)
    pointer = table.Pos + table.Offset(_OUTPUTS_FIELD)
    struct.pack_into("<I", edited, pointer, outputs_at - pointer)
    graph.Tensors(graph.Inputs(0)).ShapeAsNumpy()[1:3] = input_size
    return bytes(edited)
