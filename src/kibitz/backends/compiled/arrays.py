"""Compiles the network's kernel, a module of loops over NumPy arrays.

Python needs NumPy for the work on a row. Compiled, a row is one LLVM vector, which is several times
as fast as a loop over it.
"""

import inspect
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from kibitz.backends.compiled.cache import compiler_digest, load_entry

_FAST = ("reassoc", "contract", "nsz")


def compiled(module: ModuleType) -> Any:
    """A twin of the module, whose functions are compiled when they are first called."""
    source = Path(module.__file__ or "").read_text("utf-8") + "\nentry = compile_all(globals())\n"
    return load_entry(source, compiler_digest(), {"compile_all": _compile_all})


def _compile_all(names: dict[str, Any]) -> ModuleType:
    jit = numba.njit(cache=True, nogil=True, fastmath={*_FAST}, error_model="numpy", _nrt=False)
    for name, value in [*names.items()]:
        if inspect.isfunction(value) and value.__module__ == names["__name__"]:
            names[name] = jit(value)
    names.update(_row_functions(names["WIDTH"]))
    twin = ModuleType(names["__name__"])
    vars(twin).update(names)
    return twin


def _row_functions(width: int) -> dict[str, Any]:
    """The kernel's four functions on rows of 32-bit floats."""
    vector = ir.VectorType(ir.FloatType(), width)
    zeros = ir.Constant(vector, None)

    def on_rows(emit: Callable[..., Any]) -> Callable[..., Any]:
        """`emit` gets a pointer for each array and row, and a vector for a number after those."""

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            kinds, given = signature.args, []
            for at in range(0, len(values) - 1, 2):
                data = context.make_array(kinds[at])(context, builder, values[at]).data
                row = context.cast(builder, values[at + 1], kinds[at + 1], numba.int64)
                cell = builder.gep(data, [builder.mul(row, row.type(width))])
                given.append(builder.bitcast(cell, vector.as_pointer()))
            if len(values) % 2:
                number = context.cast(builder, values[-1], kinds[-1], numba.float32)
                first = builder.insert_element(zeros, number, cgutils.int32_t(0))
                everywhere = ir.Constant(ir.VectorType(cgutils.int32_t, width), None)
                given.append(builder.shuffle_vector(first, zeros, everywhere))
            result = emit(builder, lambda row: builder.load(row, align=4), *given)
            if signature.return_type != numba.void:
                return result
            builder.store(result, given[0], align=4)
            return context.get_dummy_value()

        return generate

    def add(builder: Any, load: Any, target: Any, source: Any, scale: Any) -> Any:
        product = builder.fmul(scale, load(source), flags=_FAST)
        return builder.fadd(load(target), product, flags=_FAST)

    def dot(builder: Any, load: Any, first: Any, second: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), vector])
        name = f"llvm.vector.reduce.fadd.v{width}f32"
        total = cgutils.get_or_insert_function(builder.module, kind, name)
        products = builder.fmul(load(first), load(second), flags=_FAST)
        return builder.call(total, [ir.FloatType()(0), products], fastmath=_FAST)

    def keep(builder: Any, load: Any, target: Any, layer: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", load(layer), zeros), load(target), zeros)

    @intrinsic
    def add_row(_: Any, target: Any, row: Any, source: Any, source_row: Any, scale: Any) -> Any:
        return numba.void(target, row, source, source_row, scale), on_rows(add)

    @intrinsic
    def dot_rows(_: Any, first: Any, row: Any, second: Any, second_row: Any) -> Any:
        return numba.float32(first, row, second, second_row), on_rows(dot)

    @intrinsic
    def set_row(_: Any, target: Any, row: Any, value: Any) -> Any:
        return numba.void(target, row, value), on_rows(lambda builder, load, _, number: number)

    @intrinsic
    def keep_active(_: Any, target: Any, row: Any, layer: Any, layer_row: Any) -> Any:
        return numba.void(target, row, layer, layer_row), on_rows(keep)

    return {each.__name__: each for each in (add_row, dot_rows, set_row, keep_active)}
