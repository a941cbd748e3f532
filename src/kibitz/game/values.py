"""Turns text that people type, in an option or a cell, into a value of an annotated type."""

import contextlib
import dataclasses
import enum
import inspect
import math
import re
import types
import typing
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePath
from typing import Any

from kibitz.game.errors import InputError, suggest
from kibitz.game.parts import by_class

_TRUTH = {"true": True, "yes": True, "y": True, "1": True}
_TRUTH |= {"false": False, "no": False, "n": False, "0": False}
_LISTS: dict[Any, Any] = {kind: kind for kind in (tuple, list, set, frozenset)}
_LISTS |= {Sequence: tuple, Collection: tuple}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def parse_value(text: str, kind: Any) -> Any:
    """`text` as a value of the annotated type. A ValueError says what was wanted instead."""
    text, kind = text.strip(), getattr(kind, "__supertype__", kind)
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Union, types.UnionType):
        return _parse_union(text, arguments)
    if origin is typing.Literal:
        return _pick(text, {str(option): option for option in arguments})
    if is_list(kind):
        return parse_list(text, kind, parse_value)
    if isinstance(kind, enum.EnumType):
        return _pick(text, dict(kind.__members__))
    if kind is bool:
        if text.lower() not in _TRUTH:
            raise ValueError(f"'{text}' is neither true nor false.")
        return _TRUTH[text.lower()]
    if isinstance(kind, type) and issubclass(kind, PurePath):
        return kind(text)
    if kind in (Decimal, Fraction):
        try:
            return kind(text)
        except (ArithmeticError, ValueError):
            raise ValueError(f"'{text}' is not a number.") from None
    if kind in (int, float):
        return _parse_number(text, kind)
    return text if kind is str else _parse_union(text, (int, float, str))


def can_parse(text: str, kind: Any) -> bool:
    """Whether `text` is a value of the annotated type."""
    with contextlib.suppress(ValueError):
        parse_value(text, kind)
        return True
    return False


def is_list(kind: Any) -> bool:
    """Whether the type holds several values."""
    return (typing.get_origin(kind) or kind) in _LISTS


def parse_list(text: str, kind: Any, parse: Callable[[str, Any], Any]) -> Any:
    """`text` as a list, tuple or set, whose items `parse` reads."""
    make, kinds = _LISTS[typing.get_origin(kind) or kind], typing.get_args(kind) or (Any,)
    items = split_list(re.sub(r"^\(([^()]*)\)$|^\[([^][]*)\]$", r"\1\2", text))
    if len(set(kinds)) == 1 or kinds[-1] is ...:
        return make(parse(item, kinds[0]) for item in items)
    if items and len(items) != len(kinds):
        raise ValueError(f"'{text}' must hold {len(kinds)} values.")
    return make(map(parse, items, kinds))


def split_list(text: str) -> list[str]:
    """The items between semicolons or, if there are none, commas. Quotes keep an item whole."""
    mark = ";" if ";" in re.sub(r'"[^"]*"', "", text) else ","
    items = re.findall(rf"""\s*(["'])((?:(?!\1).)*)\1\s*(?:{mark}|$)|([^{mark}]+)""", text)
    return [item for _, quoted, plain in items if (item := quoted or plain.strip())]


def _parse_union(text: str, kinds: tuple[Any, ...]) -> Any:
    if type(None) in kinds and text.lower() in ("", "none"):
        return None
    *earlier, last = (kind for kind in kinds if kind is not type(None))
    return parse_value(text, next((kind for kind in earlier if can_parse(text, kind)), last))


def _parse_number(text: str, kind: type) -> int | float:
    digits = text.replace("\N{MINUS SIGN}", "-")
    if not _NUMBER.fullmatch(digits) or not math.isfinite(float(digits)):
        raise ValueError(f"'{text}' is not a {'whole ' if kind is int else ''}number.")
    if kind is float:
        return float(digits)
    if digits.lstrip("+-").isdigit():
        return int(digits)
    # 1.000 is a thousand in much of the world, so it must not pass for 1.
    if not float(digits).is_integer() or re.fullmatch(r"[+-]?[1-9]\d{0,2}\.\d{3}", digits):
        raise ValueError(f"'{text}' is not a whole number.")
    return int(float(digits))


def _pick(text: str, options: dict[str, Any]) -> Any:
    if text in options:
        return options[text]
    for name, option in options.items():
        if text.lower() in (name.lower(), f"{type(option).__name__}.{name}".lower()):
            return option
    raise ValueError(f"'{text}' is not one of its values. {suggest(text, options)}")


@by_class
def field_types(owner: type) -> dict[str, Any]:
    """The annotations of a class, but for any that cannot be resolved."""
    with contextlib.suppress(NameError, TypeError):
        return typing.get_type_hints(owner)
    kinds: dict[str, Any] = {}
    for base in reversed(owner.__mro__):
        for name, annotation in inspect.get_annotations(base).items():
            alone = {"__annotations__": {name: annotation}, "__module__": base.__module__}
            with contextlib.suppress(NameError, TypeError):
                kinds |= typing.get_type_hints(type("Field", (), alone))
    return kinds


def parse_options(
    name: str, owner: Any, listed: str, find: Callable[[str], Any] = str
) -> dict[str, Any]:
    """The fields of a dataclass from "sims=5,seconds=1". `find` gives a function from its name."""
    kinds = {f.name: field_types(owner)[f.name] for f in dataclasses.fields(owner) if f.init}
    options = {}
    for entry in filter(None, map(str.strip, listed.split(","))):
        option, equals, text = map(str.strip, entry.partition("="))
        if option not in kinds or not equals:
            raise InputError(
                f"'{entry}' is no option of {name}: write {name}:option=value. "
                + suggest(option, kinds)
            )
        try:
            is_function = "Callable" in str(kinds[option])
            options[option] = find(text) if is_function else parse_value(text, kinds[option])
        except ValueError as error:
            raise InputError(f"Cannot set {name}:{option}: {error}") from None
    return options
