"""Short vectors that compiled code keeps in the processor's registers.

Numba vectorises a long loop by itself, but its sums then go through memory at every step. These
operations let a loop keep them in registers. They use LLVM's portable vector type, so they
work on any processor. Like the rest of Numba's indexing, they check no bounds.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model


class Lanes(types.Type):
    """Numba's type for `width` numbers of one precision."""

    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype = dtype
        self.width = width
        super().__init__(name=f"Lanes({dtype}, {width})")


@register_model(Lanes)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def address(context: Any, builder: Any, array_type: Any, arguments: Any, lanes: Lanes) -> Any:
    """Point to the lanes in `arguments`, which starts with a contiguous array and a flat index."""
    assert array_type.layout == "C"
    data = context.make_array(array_type)(context, builder, arguments[0]).data
    element = builder.gep(data, [arguments[1]])
    return builder.bitcast(element, context.get_value_type(lanes).as_pointer())


@intrinsic(prefer_literal=True)
def zeros(typing_context: Any, like: Any, width: Any) -> Any:
    """Return `width` zeros in the precision of the array `like`."""
    lanes = Lanes(like.dtype, width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return ir.Constant(context.get_value_type(lanes), None)

    return lanes(like, width), generate


@intrinsic(prefer_literal=True)
def load(typing_context: Any, array: Any, index: Any, width: Any) -> Any:
    """Return `array.flat[index : index + width]`."""
    lanes = Lanes(array.dtype, width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(address(context, builder, array, arguments, lanes), align=1)

    return lanes(array, types.intp, width), generate


@intrinsic
def store(typing_context: Any, array: Any, index: Any, lanes: Lanes) -> Any:
    """Write the lanes into `array.flat`, from `index` on, rounded to its precision."""
    stored = Lanes(array.dtype, lanes.width)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        values = arguments[2]
        if stored != lanes:
            values = builder.fptrunc(values, context.get_value_type(stored))
        builder.store(values, address(context, builder, array, arguments, stored), align=1)

    return types.void(array, types.intp, lanes), generate


def in_all_lanes(builder: Any, number: Any, vector_type: Any) -> Any:
    """Repeat a number across a vector."""
    empty = ir.Constant(vector_type, None)
    in_first_lane = builder.insert_element(empty, number, ir.IntType(32)(0))
    from_first_lane = ir.Constant(ir.VectorType(ir.IntType(32), vector_type.count), None)
    return builder.shuffle_vector(in_first_lane, empty, from_first_lane)


@intrinsic
def add(typing_context: Any, lanes: Lanes, number: Any) -> Any:
    """Return `lanes + number`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        numbers = in_all_lanes(builder, arguments[1], arguments[0].type)
        operation = builder.add if isinstance(lanes.dtype, types.Integer) else builder.fadd
        return operation(arguments[0], numbers)

    return lanes(lanes, lanes.dtype), generate


@intrinsic
def multiply_add(typing_context: Any, sums: Lanes, factor: Any, terms: Lanes) -> Any:
    """Return `sums + factor * terms`, in floating point."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        factors = in_all_lanes(builder, arguments[1], arguments[0].type)
        products = builder.fmul(factors, arguments[2], flags=["contract"])
        return builder.fadd(arguments[0], products, flags=["contract"])

    return sums(sums, sums.dtype, sums), generate


@intrinsic
def multiply(typing_context: Any, lanes: Lanes, factors: Lanes) -> Any:
    """Return `lanes * factors`, in floating point."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fmul(*arguments)

    return lanes(lanes, lanes), generate


@intrinsic(prefer_literal=True)
def add_transposed(
    typing_context: Any, array: Any, index: Any, stride: Any, square: Any, width: Any
) -> Any:
    """Add a square array's transpose to `array.flat`, at `index` and with rows `stride` apart."""
    size = width.literal_value

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target, first, step, source, _ = arguments
        whole = address(
            context, builder, square, (source, first.type(0)), Lanes(array.dtype, size**2)
        )
        values = builder.load(whole, align=1)
        for row in range(size):
            picks = ir.Constant(
                ir.VectorType(ir.IntType(32), size), list(range(row, size**2, size))
            )
            start = builder.add(first, builder.mul(step, step.type(row)))
            pointer = address(context, builder, array, (target, start), Lanes(array.dtype, size))
            total = builder.fadd(
                builder.load(pointer, align=1), builder.shuffle_vector(values, values, picks)
            )
            builder.store(total, pointer, align=1)

    return types.void(array, types.intp, types.intp, square, width), generate


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start to bring `array.flat[index]` into the cache. An index out of range does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = address(context, builder, array, arguments, Lanes(array.dtype, 1))
        pointer = builder.bitcast(pointer, ir.IntType(8).as_pointer())
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, flag(0), flag(2), flag(1)])  # to read, into L2, as data

    return types.void(array, types.intp), generate
