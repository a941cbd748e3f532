"""Compiles a user's integers so that they behave as Python's do, or else stop the call.

The low bits of `+ - * << >> & | ^ ~` are right even when a number on the way was too wide. So each
local integer has a *doubt*: a mask of the bits that may be wrong, whose top bit also stands for all
above it. Those operators pass it on, `&` can clear it, and any other use of a number in doubt stops
the call. A bitboard's shifts and masks thus stay compiled, and LLVM removes most of the doubts.
"""

import functools
import math
import operator
from typing import Any

from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, compiler, compiler_machinery, ir, lowering, typed_passes

from kibitz.backends.compiled.intrinsics import DOES_NOT_FIT

_WORD = llvm.IntType(64)
_NONE, _TOP = _WORD(0), _WORD(-(1 << 63))
_MOST, _MOST_AS_FLOAT = (1 << 63) - 1, llvm.DoubleType()(9.2e18)
_CHECKED = {
    operator.add: "sadd_with_overflow",
    operator.sub: "ssub_with_overflow",
    operator.mul: "smul_with_overflow",
}
_MODULAR: set[Any] = {*_CHECKED, operator.lshift, operator.rshift, operator.and_, operator.or_}
_MODULAR |= {operator.xor, operator.neg, operator.pos, operator.invert}
_TO_INTEGER = (int, round, math.floor, math.ceil, math.trunc)


class _CheckedLower(lowering.Lower):  # type: ignore[misc]
    """Numba's translation of a typed function into LLVM, with the checks added."""

    def pre_lower(self) -> None:
        super().pre_lower()
        self._doubts: dict[str, Any] = {}
        self._may_wrap: set[str] = set()
        assignments = [
            each for block in self.blocks.values() for each in block.find_insts(ir.Assign)
        ]
        while more := {a.target.name for a in assignments if self._carries(a)} - self._may_wrap:
            self._may_wrap |= more

    def lower_inst(self, inst: Any) -> Any:
        if isinstance(inst, ir.Assign):
            self._check_assignment(inst)
        else:
            self._require_exact(inst.list_vars())
            if isinstance(inst, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
                self._require_fit(inst.value, self._cell_type(inst))
        return super().lower_inst(inst)

    # Wrapped numbers

    def _carries(self, assignment: Any) -> bool:
        """Whether the variable may be given a wrapped number."""
        kind, value = self._type(assignment.target), assignment.value
        if not (isinstance(kind, types.Integer) and kind.bitwidth == 64):
            return False
        return (
            value.name in self._may_wrap if isinstance(value, ir.Var) else self._is_modular(value)
        )

    def _is_modular(self, value: Any) -> bool:
        function, operands = self._operation(value)
        return function in _MODULAR and self._gives_integer(value) and self._are_integers(operands)

    def _check_assignment(self, assignment: Any) -> None:
        value, doubt = assignment.value, _NONE
        if isinstance(value, ir.Var):
            doubt = self._doubt(value)
        elif self._is_modular(value):
            doubt = self._doubt_after(value)
        elif self._operation(value)[0] is operator.mod and self._gives_integer(value):
            self._check_remainder(value.lhs, value.rhs)
        elif isinstance(value, ir.Expr):
            self._require_exact(value.list_vars())
            self._check_operation(value)
        if assignment.target.name in self._may_wrap:
            self.builder.store(doubt, self._doubt_cell(assignment.target))
        else:
            self._stop_at(doubt)

    def _doubt_after(self, expression: Any) -> Any:
        """The bits of an operator's result that may differ from Python's."""
        builder, (function, operands) = self.builder, self._operation(expression)
        words, signed = [*map(self._word, operands)], self._result(expression).signed
        doubts = [*map(self._doubt, operands)]
        for index, operand in enumerate(operands):
            if signed and self._type(operand) == types.uint64:  # its top bit will read as a sign
                doubts[index] = builder.or_(doubts[index], builder.and_(words[index], _TOP))
        if function in (operator.lshift, operator.rshift):
            self._require_shift(operands[1])
            return self._shifted(function, words, doubts[0], signed)
        doubt = functools.reduce(builder.or_, doubts)
        if function is operator.and_:  # a bit that is surely 0 on one side is surely 0
            return functools.reduce(builder.and_, map(builder.or_, words, doubts), doubt)
        if function is operator.neg:
            function, words = operator.sub, [_NONE, *words]
        if function not in _CHECKED:
            return doubt
        doubt = builder.or_(doubt, builder.neg(doubt))  # a carry spoils all the bits above
        if not signed:  # two unsigned numbers are NumPy's, which wrap in Python too
            return doubt
        overflowed = builder.extract_value(getattr(builder, _CHECKED[function])(*words), 1)
        return builder.or_(doubt, builder.select(overflowed, _TOP, _NONE))

    def _shifted(self, function: Any, words: list[Any], doubt: Any, signed: bool) -> Any:
        builder, (word, count) = self.builder, words
        if function is operator.rshift:
            return builder.ashr(doubt, count)
        back = (builder.ashr if signed else builder.lshr)(builder.shl(word, count), count)
        lost = builder.icmp_signed("!=", builder.or_(builder.xor(back, word), doubt), _NONE)
        return builder.or_(builder.shl(doubt, count), builder.select(lost, _TOP, _NONE))

    def _check_remainder(self, number: Any, divisor: Any) -> None:
        """`% 2**n` is a mask too."""
        self._require_exact([divisor])
        if number.name in self._may_wrap:
            builder, word = self.builder, self._word(divisor)
            is_power = builder.icmp_signed("==", builder.ctpop(word), _WORD(1))
            mask = builder.select(is_power, builder.sub(word, _WORD(1)), _WORD(-1))
            self._stop_at(builder.and_(self._doubt(number), mask))

    def _doubt(self, variable: Any) -> Any:
        if variable.name not in self._may_wrap:
            return _NONE
        return self.builder.load(self._doubt_cell(variable))

    def _doubt_cell(self, variable: Any) -> Any:
        if variable.name not in self._doubts:
            self._doubts[variable.name] = cgutils.alloca_once(self.builder, _WORD)
        return self._doubts[variable.name]

    def _require_exact(self, variables: list[Any]) -> None:
        for variable in variables:
            self._stop_at(self._doubt(variable))

    def _stop_at(self, doubt: Any) -> None:
        if doubt is not _NONE:
            self._stop_if(self.builder.icmp_signed("!=", doubt, _NONE))

    # Operations whose result is of no use once it is too wide

    def _check_operation(self, expression: Any) -> None:
        builder, (function, operands) = self.builder, self._operation(expression)
        if expression.op == "call" and (signature := self.fndesc.calltypes.get(expression)):
            for operand, kind in zip(operands, signature.args, strict=False):
                # As when a list that was copied from a narrow array gets a new item.
                if isinstance(kind, types.Integer) and kind.bitwidth < 64:
                    self._require_fit(operand, kind)
        if not (operands and self._gives_integer(expression)):
            return
        if function in _TO_INTEGER and isinstance(self._type(operands[0]), types.Float):
            self._require_small(self._as(operands[0], types.float64))
        elif not self._are_integers(operands):
            return
        elif function in (operator.pow, pow):
            base, exponent = (self._as(operand, types.float64) for operand in operands)
            self._stop_if(builder.icmp_signed("<", self._word(operands[1]), _WORD(0)))
            self._require_small(self._call("llvm.pow", base, exponent))
        elif function in (abs, operator.floordiv) and self._result(expression).signed:
            least = _WORD(self._result(expression).minval)
            self._stop_if(builder.icmp_signed("==", self._word(operands[0]), least))

    def _require_shift(self, count: Any) -> None:
        self._require_exact([count])
        self._stop_if(self.builder.icmp_unsigned(">", self._word(count), _WORD(63)))

    def _require_small(self, number: Any) -> None:
        size = self._call("llvm.fabs", number)
        self._stop_if(self.builder.fcmp_unordered(">", size, _MOST_AS_FLOAT))

    # Storing

    def _cell_type(self, store: Any) -> Any:
        kind = self._type(store.target)
        if isinstance(store, ir.SetAttr):
            kind = kind.typeof(store.attr) if isinstance(kind, types.Record) else None
        return getattr(kind, "dtype", kind)

    def _require_fit(self, value: Any, cell: Any) -> None:
        """Stop unless a number, or each in a sequence, stays the same in a cell of this type."""
        kind = self._type(value)
        item = types.unliteral(getattr(kind, "dtype", kind))
        if not (room := _bounds(cell)) or not (_bounds(item) or isinstance(item, types.Float)):
            return
        if (span := _bounds(item)) and room[0] <= span[0] and span[1] <= room[1]:
            return
        builder = self.builder
        least, most = _WORD(0 if item == types.uint64 else room[0]), _WORD(min(room[1], _MOST))
        if isinstance(kind, types.Number):
            if isinstance(kind, types.Float):
                self._require_small(number := self._as(value, types.float64))
                self._stop_if(builder.fcmp_ordered("!=", number, self._call("llvm.floor", number)))
            word = self._word(value)
            self._stop_if(builder.icmp_signed("<", word, least))
            self._stop_if(builder.icmp_signed(">", word, most))
        else:
            test = _array_fits if isinstance(kind, types.Array) else _sequence_fits
            arguments = [self._as(value, kind), least, most]
            signature = types.boolean(kind, types.int64, types.int64)
            fits = self.context.compile_internal(builder, test, signature, arguments)
            self._stop_if(builder.not_(fits))

    # Reading Numba's code, and writing LLVM's

    def _operation(self, value: Any) -> tuple[Any, list[Any]]:
        """The operator or function of an expression, and its operands."""
        match getattr(value, "op", None) if isinstance(value, ir.Expr) else None:
            case "binop":
                return value.fn, [value.lhs, value.rhs]
            case "inplace_binop":
                return value.immutable_fn, [value.lhs, value.rhs]
            case "unary":
                return value.fn, [value.value]
            case "call":
                return getattr(self._type(value.func), "typing_key", None), [*value.args]
        return None, []

    def _result(self, expression: Any) -> Any:
        return getattr(self.fndesc.calltypes.get(expression), "return_type", None)

    def _gives_integer(self, expression: Any) -> bool:
        return isinstance(self._result(expression), types.Integer)

    def _are_integers(self, operands: list[Any]) -> bool:
        return all(_bounds(self._type(operand)) for operand in operands)

    def _type(self, variable: Any) -> Any:
        kind = self.typeof(variable.name)
        kind = kind.type if isinstance(kind, types.Optional) else kind
        return types.unliteral(kind) if isinstance(kind, types.Integer | types.Boolean) else kind

    def _as(self, variable: Any, kind: Any) -> Any:
        value = self.loadvar(variable.name)
        return self.context.cast(self.builder, value, self.typeof(variable.name), kind)

    def _word(self, variable: Any) -> Any:
        return self._as(variable, types.int64)

    def _call(self, name: str, *numbers: Any) -> Any:
        return self.builder.call(self.module.declare_intrinsic(name, [numbers[0].type]), numbers)

    def _stop_if(self, condition: Any) -> None:
        with self.builder.if_then(condition, likely=False):
            self.builder.ret(DOES_NOT_FIT)


def _bounds(kind: Any) -> tuple[int, int] | None:
    if isinstance(kind, types.Integer):
        return kind.minval, kind.maxval
    return (0, 1) if isinstance(kind, types.Boolean) else None


def _sequence_fits(items: Any, least: int, most: int) -> bool:
    fits = True
    for item in items:
        fits &= least <= item <= most and item == int(item)
    return fits


def _array_fits(items: Any, least: int, most: int) -> bool:
    fits = True
    for item in items.flat:
        fits &= least <= item <= most and item == int(item)
    return fits


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "kibitz_checked_lowering"
    lowering_class = _CheckedLower


class CheckedCompiler(compiler.CompilerBase):  # type: ignore[misc]
    """Numba's usual pipeline, with the checks."""

    def define_pipelines(self) -> list[Any]:
        """The passes that compile one function."""
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_CheckedLowering if step is typed_passes.NativeLowering else step, about)
            for step, about in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]
