"""Machine operations that numba has no spelling for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _choose(context: Any, condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no`, for a random condition, on which a branch would be mispredicted."""
    result = context.unify_types(types.unliteral(yes), types.unliteral(no))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return result(types.boolean, result, result), generate


def _reinterpret(context: Any, value: Any) -> Any:
    """The bits of a float as an integer, or the reverse."""
    result = types.int64 if value == types.float64 else types.float64

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(result))

    return result(value), generate


def _call(context: Any, address: Any, argument: Any) -> Any:
    """Call the C function `double(size_t)` at an address. Being an integer, that can be cached."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = ir.FunctionType(ir.DoubleType(), [arguments[1].type]).as_pointer()
        return builder.call(builder.inttoptr(arguments[0], pointer), arguments[1:])

    return types.float64(types.intp, types.uintp), generate


def _count_ones(context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


def _lowest_one(context: Any, word: Any) -> Any:
    """The place of the lowest one in a word that is not zero."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 1))

    return types.int64(types.uint64), generate


def _copy_four(context: Any, source: Any, target: Any) -> Any:
    """Copy four words from one address to another. A plain loop spends longer on deciding how to."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = ir.VectorType(ir.IntType(64), 4).as_pointer()
        source, target = (builder.inttoptr(address, pointer) for address in arguments)
        builder.store(builder.load(source, align=8), target, align=8)
        return context.get_dummy_value()

    return types.none(types.uintp, types.uintp), generate


copy_four = intrinsic(_copy_four)
count_ones = intrinsic(_count_ones)
lowest_one = intrinsic(_lowest_one)
choose = intrinsic(_choose)
reinterpret = intrinsic(_reinterpret)
call = intrinsic(_call)
