"""Kibitz's own edits compile again exactly what they can change."""

import ast
import inspect
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

pytest.importorskip("numba", reason="compiling needs Numba")

from kibitz.backends.compiled import cache, structs
from kibitz.backends.compiled.own_code import OWN_CODE, OwnCode
from kibitz.backends.compiled.sinks import Buffer
from kibitz.backends.compiled.slots import CompiledSlots
from kibitz.game import rng
from kibitz.search import mcts_kernel, solver_kernel
from kibitz.search.mcts_kernel import Search, Tree, run_search

MCTS = run_search, CompiledSlots, Search, Tree


def edited(function):
    code = function.__code__
    return code.replace(co_consts=(*code.co_consts, "an edit"))


@pytest.mark.parametrize(
    "roots",
    [
        MCTS,
        (
            solver_kernel.run_solver,
            CompiledSlots,
            solver_kernel.SearchState,
            solver_kernel.Frontier,
        ),
    ],
    ids=["mcts", "solver"],
)
def test_every_function_and_number_that_the_linker_takes_is_in_the_digest(monkeypatch, roots):
    linker = OwnCode()
    linker.replacements = OWN_CODE.replacements
    monkeypatch.setattr(structs, "OWN_CODE", linker)
    monkeypatch.setattr(structs, "_kinds", structs._kinds.__wrapped__)
    monkeypatch.setattr(structs, "numba_type", structs.numba_type.__wrapped__)
    monkeypatch.setattr(structs, "add_method", lambda *_: None)
    monkeypatch.setattr(
        "kibitz.backends.compiled.own_code.extending.register_jitable", lambda **_: id
    )
    linker.function(roots[0])
    for kind in roots[1:]:
        structs.numba_type(kind)
    before = linker.digest(*roots)
    assert Buffer.put in linker._clones and len(linker._clones) > 40
    for function, clone in linker._clones.items():
        with monkeypatch.context() as patch:
            patch.setattr(function, "__code__", edited(function))
            assert linker.digest(*roots) != before, function
        for name, value in clone.__globals__.items():
            if type(value) in (int, float):
                home = linker.replacements if name in linker.replacements else function.__globals__
                with monkeypatch.context() as patch:
                    patch.setitem(home, name, value + 1)
                    assert linker.digest(*roots) != before, name
    assert linker.digest(*roots) == before


@pytest.mark.parametrize(
    ("edit", "counts"),
    [
        (lambda patch: patch.setitem(Tree.__annotations__, "extra", int), True),
        (lambda patch: patch.setitem(Buffer.__annotations__, "cells", list[float]), True),
        (lambda patch: patch.setattr(rng.Rng.randrange, "__defaults__", (None, 2)), True),
        (lambda patch: patch.setattr(OWN_CODE, "tag", "another compiler"), True),
        (lambda patch: patch.setattr(mcts_kernel, "UNUSED", 1, raising=False), False),
        (lambda patch: patch.setattr(solver_kernel.run_solver, "__code__", edited(edited)), False),
        (
            lambda patch: patch.setattr(
                run_search, "__code__", run_search.__code__.replace(co_firstlineno=1)
            ),
            False,
        ),
    ],
    ids=["field", "inner field", "default", "compiler", "unused", "other kernel", "moved"],
)
def test_only_an_edit_within_reach_counts(monkeypatch, edit, counts):
    before = OWN_CODE.digest(*MCTS)
    edit(monkeypatch)
    assert (OWN_CODE.digest(*MCTS) != before) == counts


def test_a_constant_counts_when_it_is_named_through_its_module(monkeypatch):
    scope = {"__name__": "kibitz.made_up", "rng": rng}
    exec("def kernel(): return rng.MASK", scope)
    before = OWN_CODE.digest(scope["kernel"])
    monkeypatch.setattr(rng, "MASK", 1)
    assert OWN_CODE.digest(scope["kernel"]) != before


def test_the_digest_is_the_same_in_another_process():
    code = "from kibitz.backends.compiled.slots import *; from kibitz.search.mcts_kernel import *;"
    code += "print(OWN_CODE.digest(run_search, CompiledSlots, Search, Tree))"
    other = subprocess.check_output(
        [sys.executable, "-c", code], text=True, env=os.environ | {"PYTHONHASHSEED": "5"}
    )
    assert other.strip() == OWN_CODE.digest(*MCTS)


def test_overloads_name_nothing_from_outside_the_compilers_folder():
    """No walk can see into them, so they must stay within the files of `compiler_digest`."""
    for file in ("intrinsics.py", "overloads.py", "spans.py"):
        tree = ast.parse(Path(inspect.getfile(structs)).with_name(file).read_text())
        homes = [node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
        assert all(
            h.startswith("kibitz.backends.compiled.") for h in homes if h.startswith("kibitz")
        ), file


def test_of_two_that_need_the_same_code_one_compiles_and_the_other_waits(tmp_path):
    def load(_):
        with cache._compiled_once(tmp_path / "entry.py", "pass"):
            warm = Path("cached").exists()
            time.sleep(0.2)
            Path("cached").touch()
        return warm

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(load, range(2))) == [False, True]
    assert (tmp_path / "entry.py").read_text() == "pass"


def test_a_thread_never_gets_code_that_another_is_still_loading(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)

    def load(delay):
        time.sleep(delay)
        return cache.load_entry("time.sleep(0.4)\nentry = 7", str(tmp_path), {"time": time})

    with ThreadPoolExecutor(2) as pool:
        assert [*pool.map(load, [0, 0.2])] == [7, 7]
