"""Lists all that programs may rely on. Run it to add what is new to surface.txt."""

import dataclasses
import inspect
import sys
import typing
from importlib.metadata import entry_points
from pathlib import Path

import typer

import kibitz
from kibitz.bots.builtin import BOTS
from kibitz.cli.main import app
from kibitz.simulate.testers import TESTERS
from kibitz.web import api

PINNED = Path(__file__).with_name("surface.txt")

# Kibitz makes these, as it does the results, so their constructors are not public.
HANDED_OUT = {"Ask", "Finding", "Log", "Server", "Thinking"}


def parameters(function):
    """Such as `0:game` for the first positional one, and `seed=0` for a keyword."""
    own = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(own):
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        position = f"{place}:" if each.kind <= each.POSITIONAL_OR_KEYWORD else ""
        default = getattr(each.default, "__name__", repr(each.default)).replace(" ", "")
        yield f"{position}{stars}{each.name}" + f"={default}" * (each.default is not each.empty)


def fields(kind):
    return [field.name for field in dataclasses.fields(kind) if field.name[0] != "_"]


def records_in(annotation):
    if dataclasses.is_dataclass(annotation):
        yield annotation
    for inner in typing.get_args(annotation):
        yield from records_in(inner)


def result(path, kind):
    """Inner records go by the way to them, since their classes' names are not public."""
    yield path, fields(kind)
    hints = typing.get_type_hints(kind)
    for name in fields(kind):
        for inner in records_in(hints[name]):
            yield from result(f"{path}.{name}", inner)


def of_class(name, kind):
    if name == "Finding" or hasattr(kind, "to_json"):
        yield from result(name, kind)
    elif name not in HANDED_OUT and inspect.isfunction(kind.__init__):
        yield f"{name}()", parameters(kind.__init__)
    ours = [base for base in kind.__mro__ if base.__module__.startswith("kibitz")]
    inherited = {
        member for base in ours[1:] if base.__name__ in kibitz.__all__ for member in dir(base)
    }
    recorded = fields(kind) if dataclasses.is_dataclass(kind) else []
    members = {member for base in ours for member in vars(base) if member[0] != "_"}
    for member in sorted(members - inherited - set(recorded)):
        if callable(value := getattr(kind, member)):
            yield f"{name}.{member}()", parameters(value)
        else:
            yield f"{name}.{member}", []


def commands(group=None, path="kibitz"):
    group = group or typer.main.get_command(app)
    yield path, group
    for name, command in getattr(group, "commands", {}).items():
        yield from commands(command, f"{path} {name}")


def entries():
    yield "names", kibitz.__all__
    for name in kibitz.__all__:
        value = getattr(kibitz, name)
        if inspect.isclass(value):
            yield from of_class(name, value)
        elif inspect.isfunction(value):
            yield f"{name}()", parameters(value)
    for path, command in commands():
        yield path, [flag for each in command.params for flag in each.opts + each.secondary_opts]
    for route in api.router.routes:
        yield f"GET {route.path}", [each.name for each in route.dependant.query_params]
    for role, kinds in (("bot", BOTS), ("tester", TESTERS)):
        for name, kind in kinds.items():
            yield f"{role} {name}", inspect.signature(kind).parameters
    for game in sorted(entry_points(group="kibitz.games").names):
        yield f"game {game}", []


def present():
    return {name: list(parts) for name, parts in entries()}


def pinned():
    lines = PINNED.read_text("utf-8").splitlines()
    return {name: parts.split() for name, _, parts in (line.partition(" |") for line in lines)}


def breaks(old, new):
    """What a program written against `old` could stumble on."""
    for name, parts in old.items():
        if name not in new:
            yield f"{name} is gone"
            continue
        yield from (f"{name} has lost {part}" for part in parts if part not in new[name])
        for part in new[name]:
            if name.endswith("()") and part not in parts and not {"=", "*"} & set(part):
                yield f"{name} now needs {part}"


if __name__ == "__main__":
    if broken := list(breaks(pinned(), present())):
        sys.exit("\n".join(broken))
    lines = [" ".join([name, "|", *parts]) + "\n" for name, parts in present().items()]
    PINNED.write_text("".join(lines), "utf-8")
