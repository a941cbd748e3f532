"""A table's cells as values, in whatever locale they were saved."""

import re
import types
import typing
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from kibitz.formats.sheets import Exact, Unusable
from kibitz.game.values import is_list, parse_list, parse_value

# What spreadsheets write for TRUE and FALSE in their other languages, and what people type.
_TRUE = """wahr vrai verdadero verdadeiro vero waar sant sand sann tosi prawda pravda igaz doğru
    истина x ✓ ✔ ja oui sí si sim"""
_FALSE = """falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda hamis yanliş ложь
    nein nee nej non não"""
_TRUTHS = dict.fromkeys(_TRUE.split(), "true") | dict.fromkeys(_FALSE.split(), "false")

_PLAIN = str.maketrans("\u2212\u2013\u066b\u066c\u2019", "--,''")
_PLAIN |= {code + 0xFEE0: code for code in b"0123456789.,+-%"}  # their full-width forms
_CURRENCY = re.compile(r"\s*[$€£¥₹₩₽]\s*")
_NUMBER = re.compile(
    r"""(?P<whole> [+-]? (?: [1-9]\d{0,2} (?P<group>[.,' ]) (?:\d{2,3}(?P=group))* \d{3} | \d* ))
    (?: (?!(?P=group)) (?P<point>[.,]) (?P<fraction>\d+) )?
    (?P<power>[eE][+-]?\d{1,3})? \ ? (?P<percent>%)?""",
    re.VERBOSE,
)
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}( ?%)?")
_ROUNDED = re.compile(r"-?\d[.,]\d{3,}[eE]\+?(1[1-9]|[2-9]\d)")  # as Excel saves a long number
_DASH = re.compile(r"[-\u2010-\u2015\u2043\u2212\u2e3a\u2e3b\ufe58\ufe63\uff0d\u30fc]+")
_OTHER = {".": ",", ",": "."}


class Locale:
    """Which marks one table uses for decimals and for thousands, judged from its own cells."""

    def __init__(self, cells: Iterable[tuple[str, Any]], delimiter: str) -> None:
        self._usual_point = "," if delimiter == ";" else "."
        self._points, self._thousands = set[str](), set[str]()
        for cell, kind in cells:
            if not is_numeric(kind) or not (number := _number(cell)) or number["power"]:
                continue
            if not _AMBIGUOUS.fullmatch(number[0]):
                self._points.update(number["point"] or "")
                self._thousands.update(number["group"] or "")
            elif _is_whole(kind) and number["group"] != self._usual_point and cell[-3:] != "000":
                self._thousands.add(number["group"])

    def value(self, cell: str, kind: Any) -> Any:
        """The cell as a value of the annotated type. A ValueError says what is wrong."""
        if isinstance(cell, Unusable):
            raise ValueError(cell)
        if _kinds(kind) == {bool}:
            return parse_value(_TRUTHS.get(cell.lower(), cell), kind)
        if cell and len(kinds := _kinds(kind)) == 1 and is_list(only := next(iter(kinds))):
            self._require_clear_list(cell, only)
            if only is kind or cell.lower() != "none":
                return parse_list(cell, only, self.value)
        number = _number(cell) if is_numeric(kind) else None
        if _is_whole(kind) and is_numeric(kind) and _ROUNDED.fullmatch(cell):
            raise ValueError(f"the spreadsheet has rounded it to {cell}. Format it as text.")
        value = parse_value(self._plain(number, kind) if number else str(cell), kind)
        return str(cell) if number and type(value) is str and str in _kinds(kind) else value

    def _require_clear_list(self, cell: str, kind: Any) -> None:
        items = set(typing.get_args(kind))
        fractions = float in items and "," in {self._usual_point, *self._points}
        if ";" not in cell and fractions and re.search(r"\d,\d", cell):
            raise ValueError(f"'{cell}' could hold fractions or a list. Put ; after each number.")
        if ";" not in cell and items & {int, float} and re.search(r"\d,0\d\d\b", cell):
            raise ValueError(f"'{cell}' could hold thousands or a list. Put ; after each number.")

    def _plain(self, number: re.Match[str], kind: Any) -> str:
        whole, mark, fraction = number["whole"], number["group"], number["fraction"]
        scientific = number["power"] and _AMBIGUOUS.fullmatch(whole) and not fraction
        if scientific or (
            _AMBIGUOUS.fullmatch(number[0]) and not self._is_grouping(mark, number[0], kind)
        ):
            whole, fraction = whole.split(mark)
        text = re.sub("[.,' ]", "", whole) + (f".{fraction}" if fraction else "")
        text += number["power"] or ""
        return str(Decimal(text).scaleb(-2)) if number["percent"] else text

    def _is_grouping(self, mark: str, text: str, kind: Any) -> bool:
        """Whether the mark in a number such as 1,250 stands for thousands."""
        grouping = mark in self._thousands or (_is_whole(kind) and _OTHER[mark] in self._points)
        if grouping != (mark in self._points):
            return grouping
        if mark == self._usual_point == "." and not (self._points or self._thousands):
            return False
        raise ValueError(
            f"'{text}' could be thousands or a fraction. Drop the separator, or add a final 0."
        )


def is_dash(cell: str) -> bool:
    """Whether a cell holds only what people type for "nothing"."""
    return bool(_DASH.fullmatch(cell))


def plain_number(cell: str) -> Decimal | None:
    """A cell's number, read roughly: enough to tell a row from a heading or a sum."""
    if not (number := _number(str(cell))):
        return None
    return Decimal(re.sub("[.,' ]", "", number["whole"]) + f".{number['fraction'] or 0}")


def _number(cell: str) -> re.Match[str] | None:
    if isinstance(cell, Exact) or len(cell) > 100:
        return None
    text = _CURRENCY.sub("", cell.translate(_PLAIN))
    number = _NUMBER.fullmatch(text)
    return number if number and (number["fraction"] or number["whole"].strip("+-")) else None


def _kinds(kind: Any) -> set[Any]:
    kind = getattr(kind, "__supertype__", kind)
    is_union = typing.get_origin(kind) in (typing.Union, types.UnionType)
    return set(typing.get_args(kind) if is_union else [kind]) - {type(None)}


def is_numeric(kind: Any) -> bool:
    """Whether a field of this type may hold a number."""
    return bool(_kinds(kind) & {int, float, Decimal, Any})


def _is_whole(kind: Any) -> bool:
    return not _kinds(kind) & {float, Decimal, Any}
