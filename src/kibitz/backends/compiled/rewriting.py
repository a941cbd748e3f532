"""Rewrites a user's function into the subset of Python that Numba compiles well."""

import ast
import copy
from collections.abc import Container
from typing import Any

OUT = "_kibitz_out"
SUPER = "_kibitz_super_"
INTO = "_kibitz_into_"
KEY = "put_key"
DETACHED = "_kibitz_detached"

LOOP_FUEL = 50_000_000
"""A compiled loop cannot be interrupted, so one call may go round `while` loops only this often.
It then fails, and the interpreter, which can be interrupted, takes over and finds the hang."""


def rewrite(
    definition: ast.FunctionDef, put: str | None, generators: Container[str]
) -> list[ast.FunctionDef]:
    """The function without generators, annotations or endless loops, and the helpers it needs.

    With `put`, it takes a sink before its other arguments, and hands each value that it yields or
    returns to that method of the sink. It then returns whether there was a result at all. The
    game's `generators` that it yields from are handed the same sink.
    """
    simplify = _Simplify(_bound(definition))
    function = simplify.visit(copy.deepcopy(definition))
    function.decorator_list, function.returns = [], None
    arguments = function.args
    arguments.args = [ast.arg(each.arg) for each in (*arguments.posonlyargs, *arguments.args)]
    arguments.posonlyargs, arguments.defaults = [], []
    generator = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(function))
    before, after = _code(function, "_kibitz_fuel = 0"), []
    if put:
        arguments.args.insert(0, ast.arg(OUT))
        emit = _EmitKey if put == KEY else _Emit
        emit(f"{OUT}.{put}", f"return {generator}", generators).generic_visit(function)
        after = _code(function, f"return {generator}")
    elif generator:
        _Emit("_kibitz_items.append", "return _kibitz_items", ()).generic_visit(function)
        before += _code(function, "_kibitz_items = []")
        after = _code(function, "return _kibitz_items")
    function.body = before + function.body + after
    return [ast.fix_missing_locations(each) for each in (function, *simplify.helpers)]


def _bound(tree: ast.AST) -> set[str]:
    """The names that are parameters, or are assigned, anywhere in the tree."""
    nodes = list(ast.walk(tree))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return stored | {node.arg for node in nodes if isinstance(node, ast.arg)}


def _named(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _as_loops(comprehension: ast.ListComp, body: list[Any]) -> list[Any]:
    """`for` statements that run the body. Their variables are renamed, so they cannot leak."""
    loops = comprehension.generators
    own = {name for loop in loops for name in _bound(loop.target)}
    outside = set(ast.walk(loops[0].iter))
    for node in ast.walk(comprehension):
        if isinstance(node, ast.Name) and node.id in own and node not in outside:
            node.id = f"_kibitz_{node.id}_{comprehension.lineno}_{comprehension.col_offset}"
    for loop in reversed(loops):
        for test in reversed(loop.ifs):
            body = [ast.copy_location(ast.If(test, body, []), test)]
        body = [ast.copy_location(ast.For(loop.target, loop.iter, body, []), loop.iter)]
    return body


def _code(origin: Any, template: str, **parts: ast.expr) -> list[Any]:
    """Statements at the line of `origin`, with the names in `parts` replaced by expressions."""

    class Fill(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return parts.get(node.id, node)

    tree = ast.parse(template)
    for node in ast.walk(tree):
        ast.copy_location(node, origin)
    statements: list[Any] = Fill().visit(tree).body
    return statements


def _detached(value: ast.expr) -> Any:
    return _code(value, f"{DETACHED}(VALUE)", VALUE=value)[0].value


class _Simplify(ast.NodeTransformer):
    """A failure is played again interpreted, so compiled code needs no messages."""

    def __init__(self, local_names: set[str]) -> None:
        self.helpers: list[ast.FunctionDef] = []
        self._locals = local_names

    def visit_Raise(self, node: ast.Raise) -> Any:
        return _code(node, "raise ValueError")

    def visit_Assert(self, node: ast.Assert) -> Any:
        return _code(node, "if not TEST: raise ValueError", TEST=self.visit(node.test))

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        if node.value is None:
            return _code(node, "pass")
        return ast.copy_location(ast.Assign([node.target], self.visit(node.value)), node)

    def visit_Assign(self, node: ast.Assign) -> Any:
        """A list that is assigned to a field fills the field's cells.

        Numba's slices and rows are views, so those that must keep their values are copied.
        """
        self.generic_visit(node)
        match node.targets, node.value:
            case [ast.Name()], ast.Subscript(slice=ast.Slice()):
                node.value = _detached(node.value)
            case [ast.Tuple(elts=targets)], ast.Tuple(elts=values) if len(targets) == len(values):
                for index, (target, value) in enumerate(zip(targets, values, strict=True)):
                    sliced = isinstance(getattr(value, "slice", None), ast.Slice)
                    swapped = isinstance(value, ast.Attribute | ast.Subscript)
                    if sliced or (swapped and not isinstance(target, ast.Name)):
                        values[index] = _detached(value)
            case [ast.Attribute() as field], (
                ast.List()
                | ast.ListComp()
                | ast.BinOp(left=ast.List())
                | ast.Call(func=ast.Name(id="list" | "sorted"))
            ):
                field.ctx = ast.Load()
                return _code(node, "FIELD[:] = ITEMS", FIELD=field, ITEMS=node.value)
        return node

    def visit_While(self, node: ast.While) -> Any:
        self.generic_visit(node)
        burn = f"_kibitz_fuel += 1\nif _kibitz_fuel > {LOOP_FUEL}: raise ValueError"
        node.body = _code(node, burn) + node.body
        return node

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> Any:
        self.generic_visit(node)
        return ast.copy_location(ast.ListComp(node.elt, node.generators), node)

    def visit_Call(self, node: ast.Call) -> Any:
        lazy = bool(node.args) and isinstance(node.args[0], ast.GeneratorExp)
        self.generic_visit(node)
        match node.func:
            case ast.Name(id="any" | "all" as name) if lazy and isinstance(
                node.args[0], ast.ListComp
            ):
                return self._stopping_early(node.args[0], name == "any")
            case ast.Attribute(value=ast.Call(func=ast.Name(id="super")), attr=method):
                node.func = ast.Name(SUPER + method, ast.Load())
                node.args.insert(0, ast.Name("self", ast.Load()))
        return node

    def _stopping_early(self, items: ast.ListComp, wanted: bool) -> Any:
        """`any` or `all` as a helper's loop: an item that Python skips may raise or roll a die."""
        free = (_named(items) - _bound(items)) | _named(items.generators[0].iter)
        call = f"_kibitz_search_{len(self.helpers)}({', '.join(sorted(free & self._locals))})"
        (helper,) = _code(items, f"def {call}: return {not wanted}")
        test = f"if {'' if wanted else 'not '}ITEM: return {wanted}"
        helper.body[:0] = _as_loops(items, _code(items, test, ITEM=items.elt))
        self.helpers.append(helper)
        return _code(items, call)[0].value


class _Emit(ast.NodeTransformer):
    """Turns yields and returned collections into calls, so that no list is ever built."""

    def __init__(self, put: str, bare_return: str, generators: Container[str]) -> None:
        self.put, self.bare_return, self.generators = put, bare_return, generators

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        return node  # an inner function's returns are its own

    def visit_Expr(self, node: ast.Expr) -> Any:
        match node.value:
            case ast.Yield(value=ast.expr() as item):
                return self._one(item)
            case ast.YieldFrom(
                value=ast.Call(func=ast.Attribute(ast.Name(id="self") as game, name)) as call
            ) if name in self.generators:
                call.func = ast.Name(INTO + name, ast.Load())
                call.args[:0] = ast.Name(OUT, ast.Load()), game
                return ast.copy_location(ast.Expr(call), node)
            case ast.YieldFrom(value=items):
                return self._each(items)
        return node

    def visit_Return(self, node: ast.Return) -> list[Any]:
        match node.value:
            case None | ast.Constant(value=None):
                return _code(node, self.bare_return)
            case ast.IfExp(test=test, body=first, orelse=second):
                ways = [ast.copy_location(ast.Return(way), way) for way in (first, second)]
                return [ast.copy_location(ast.If(test, *map(self.visit_Return, ways)), node)]
            case ast.Call() | ast.Name() as maybe_none:
                result = f"_kibitz_result_{node.lineno}_{node.col_offset}"
                keep = f"{result} = VALUE\nif {result} is None: return False"
                name = ast.copy_location(ast.Name(result, ast.Load()), node)
                statements = _code(node, keep, VALUE=maybe_none) + self._each(name)
            case items:
                statements = self._each(items)
        return statements + _code(node, "return True")

    def _one(self, item: ast.expr) -> list[Any]:
        if isinstance(item, ast.Starred):
            return self._each(item.value)
        return _code(item, f"{self.put}(ITEM)", ITEM=item)

    def _each(self, items: ast.expr) -> list[Any]:
        match items:
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                return [statement for part in parts for statement in self._one(part)]
            case ast.Dict(keys=names, values=values):
                pairs: Any = zip(names, values, strict=True)
                put = f"{self.put}((NAME, VALUE))"
                return [_code(items, put, NAME=name, VALUE=value)[0] for name, value in pairs]
            case ast.BinOp(op=ast.Add(), left=first, right=second):
                return self._each(first) + self._each(second)
            case ast.ListComp(elt=item):
                return _as_loops(items, self._one(item))
        loop = f"for _kibitz_item in ITEMS: {self.put}(_kibitz_item)"
        return _code(items, loop, ITEMS=items)


class _EmitKey(_Emit):
    """A key may be a single number, and its arrays are taken whole, without `tuple()`."""

    def _each(self, items: ast.expr) -> list[Any]:
        return self._one(items)

    def _one(self, item: ast.expr) -> list[Any]:
        match item:
            case ast.Call(func=ast.Name(id="tuple" | "bytes"), args=[inner]):
                return self._one(inner)
            case ast.Call(func=ast.Name(id="map"), args=[ast.Name(id="tuple"), inner]):
                return self._one(inner)
            case ast.Tuple(elts=parts):
                return [statement for part in parts for statement in self._one(part)]
            case ast.ListComp(elt=part):
                count = f"_kibitz_count_{item.lineno}_{item.col_offset}"
                loops = _as_loops(item, self._one(part) + _code(item, f"{count} += 1"))
                return _code(item, f"{count} = 0") + loops + _code(item, f"{self.put}({count})")
        return super()._one(item)

    def visit_Return(self, node: ast.Return) -> list[Any]:
        return self._one(node.value) + _code(node, "return True") if node.value else [node]
