import inspect
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import kibitz
from kibitz.cli.options import SHARED

surface = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("surface.py"))))
REFERENCE = (Path(__file__).parents[2] / "docs" / "reference.md").read_text("utf-8")
COMMANDS = {
    path.removeprefix("kibitz "): command
    for path, command in surface.commands()
    if not hasattr(command, "commands")
}


def test_nothing_that_was_released_is_gone_or_changed():
    assert list(surface.breaks(surface.pinned(), surface.present())) == []


def test_nothing_is_public_by_accident():
    present, pinned = (
        {name: sorted(parts) for name, parts in each.items()}  # keywords have no order
        for each in (surface.present(), surface.pinned())
    )
    assert present == pinned, "If it is meant, run tests/release/surface.py."


@pytest.mark.parametrize(
    ("now", "broken"),
    [
        ("0:game games=5 seed=0", False),
        ("0:game", True),
        ("0:game games=6", True),
        ("game games=5", True),
        ("0:game games=5 out", True),
    ],
)
def test_a_break_is_told_from_an_addition(now, broken):
    assert any(surface.breaks({"f()": ["0:game", "games=5"]}, {"f()": now.split()})) == broken


def test_type_checkers_see_the_same_names():
    assert sorted(re.findall(r"\w+ as (\w+)", inspect.getsource(kibitz))) == kibitz.__all__


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() & set(kibitz.__all__)))
def test_a_command_agrees_with_its_function(name):
    parameters = inspect.signature(getattr(kibitz, name)).parameters
    own = inspect.signature(inspect.unwrap(COMMANDS[name].callback)).parameters
    assert parameters.keys() & SHARED.keys() <= {option.name for option in COMMANDS[name].params}
    for option in COMMANDS[name].params:
        if option.name not in {*own, "json"} and not option.hidden:
            default = parameters[option.name].default
            stated = re.search(r"Default: (\S+)\.$", option.help)
            assert default is None or not stated or stated[1] == str(default).removesuffix(".0")


def test_the_reference_has_every_name_and_flag():
    assert [name for name in kibitz.__all__ if f"`{name}`" not in REFERENCE] == []
    shared = set(re.findall(r"`(--[\w-]+)", REFERENCE.partition("## Shared options")[2]))
    for name, command in COMMANDS.items():
        row = re.search(rf"^\| \[`{name}`\].*", REFERENCE, re.MULTILINE)[0]
        listed = set(re.findall(r"`(--[\w-]+)`", row))
        flags = {flag for each in command.params for flag in each.opts + each.secondary_opts}
        assert listed <= flags and {flag for flag in flags if flag[0] == "-"} <= listed | shared
