"""Which files are Python's, and which are the user's."""

import _bz2
import json
import subprocess
import sys
from pathlib import Path

import pytest

from kibitz.game import tracebacks
from kibitz.game.tracebacks import is_library


@pytest.fixture
def python_in(monkeypatch):
    def forget():
        is_library.cache_clear()
        tracebacks._python_folders.cache_clear()

    def install(top):
        monkeypatch.setattr(sys, "base_prefix", str(top))
        monkeypatch.setattr(sys, "base_exec_prefix", str(top))
        forget()

    yield install
    forget()


def test_this_pythons_own_modules_are_library():
    for module in (json, subprocess, _bz2, pytest):
        file = getattr(module, "__file__", "<built in>")
        assert is_library(file)
        assert file.startswith("<") or is_library(str(Path(file).resolve()))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("python/DLLs/_lzma.pyd", True),
        ("python/Library/bin/ffi.dll", True),
        ("python/_ctypes.pyd", True),
        ("python/python313.zip/json/decoder.pyc", True),
        ("debian/lib/python3/dist-packages/yaml/loader.py", True),
        ("AppData/Roaming/Python/Python312/site-packages/yaml/loader.py", True),
        ("python/src/app/game.py", False),
        ("python/game.py", False),
        ("project/DLLs/rules.pyd", False),
        ("project/lib/cards.py", False),
        ("game.py", False),
    ],
)
def test_a_game_near_python_stays_the_users(tmp_path, python_in, name, expected):
    python_in(tmp_path / "python")
    assert is_library(str(tmp_path / name)) is expected


def test_a_game_in_above_or_beside_a_virtual_environment_is_the_users():
    top = Path(sys.prefix)
    assert not any(
        is_library(str(folder / "game.py")) for folder in (top, top.parent, top / "lib2")
    )
