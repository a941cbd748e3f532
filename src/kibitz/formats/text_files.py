"""Reads the text or JSON in a user's file, within the limits of `docs/files.md`."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from kibitz.game.errors import InputError

T = TypeVar("T")

MEGABYTE = 1_000_000
MOST_DEPTH = 100

_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff]|(?:#|//).*)*+")  # joined files keep their marks


def read_bytes(path: Path, megabytes: int) -> bytes:
    """A file's contents, unless it is larger than this."""
    most = megabytes * MEGABYTE
    try:
        with path.open("rb") as file:
            size = path.stat().st_size  # a pipe or a device has none
            data = b"" if size > most else file.read() if size else file.read(most + 1)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if max(size, len(data)) > most:
        raise InputError(
            f"{path} is larger than {megabytes:,} MB, the most for a file of its kind. "
            "Check that it is the right file, or split it."
        )
    return data


def read_text(path: Path, megabytes: int = 1) -> str:
    """A file's text, whether it was saved as UTF-8, UTF-16 or Windows-1252."""
    return decode(read_bytes(path, megabytes), path)[0]


def decode(data: bytes, path: Path, code_page: str | None = None) -> tuple[str, bool]:
    """The text with plain line ends, and whether it is Unicode. If not, `code_page` applies."""
    import ftfy

    try:
        text, encoding = ftfy.guess_bytes(data)
        is_unicode = encoding.startswith("utf")
        text = data.decode(code_page) if code_page and not is_unicode else text
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path} is not in {code_page or error.encoding}. Save it as UTF-8 (in Excel, as CSV "
            "UTF-8)."
        ) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{path}, line {line}: there is a null character, so this is not a text file that "
            "Kibitz can read. Save it as UTF-8."
        )
    text = text.removeprefix("\ufeff").removesuffix("\x1a").replace("\r\n", "\n")
    return re.sub(r"\r++\n|\r", "\n", text), is_unicode


def validated(data: Any, model: type[T], where: str, advice: str) -> T:
    """A file's JSON data as a model. 3.0 passes for 3, since that is how Godot saves it."""
    try:
        return msgspec.convert(data, model, strict=False)
    except msgspec.ValidationError as error:
        problem = str(error).replace(" - at `$.", " at `")
        raise InputError(f"{where}: this is damaged. {problem}. {advice}") from None


def parse_json(text: str, path: Path) -> Any:
    """The one JSON value in a file's text."""
    values = json_values(text, path)
    _, value = next(values, (0, None))
    for line, _ in values:
        raise InputError(f"{path}, line {line}: a second value starts here. Keep only one.")
    return value


def json_values(text: str, path: Path, listed: bool = False) -> Iterator[tuple[int, Any]]:
    """Each JSON value in a text as (line, value). If `listed`, one list may hold them all."""
    line, counted, at = 1, 0, _next_value(text, 0)
    closing = "]" if listed and text.startswith("[", at) else ""
    at = _next_value(text, at + len(closing))
    while at < len(text):
        if closing and text[at] == closing:
            closing, at = "", _next_value(text, at + 1)
            continue
        line, counted = line + text.count("\n", counted, at), at
        value, end = _json_value(text, at, path, line)
        yield line, value
        at = _next_value(text, end)
    if closing:
        raise InputError(f"{path}, line {line}: the list has no end. Add ], or copy it whole.")


def _next_value(text: str, at: int) -> int:
    gap = _BETWEEN_VALUES.match(text, at)
    assert gap
    return gap.end()


def _json_value(text: str, start: int, path: Path, line: int) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        # A line of JSON Lines that is cut short is noticed only on the next one.
        on_one_line = text.startswith("{", error.pos) and text[error.pos - 1] == "\n"
        line = line if on_one_line else error.lineno
        raise InputError(f"{path}, line {line}: this is not valid JSON. {_flaw(error)}") from None
    except _UnclearError as error:
        line += text.count("\n", start, max(start, text.find(error.args[0], start)))
        raise InputError(f"{path}, line {line}: {error.args[0][:60]} {error.args[1]}") from None
    except RecursionError:
        raise too_deep(f"{path}, line {line}") from None
    except ValueError:
        raise InputError(f"{path}, line {line}: a number is too long. Put it in quotes.") from None
    if text.count("[", start, end) + text.count("{", start, end) > MOST_DEPTH:
        require_shallow(value, f"{path}, line {line}")
    return value, end


def _flaw(error: json.JSONDecodeError) -> str:
    before = error.doc[max(0, error.pos - 200) : error.pos].rstrip()
    after = error.doc[error.pos : error.pos + 20].partition("\n")[0]
    if "trailing comma" in error.msg or (before.endswith(",") and after.startswith(("}", "]"))):
        return "Remove the comma before the closing bracket."
    reason = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"{reason} at: {after}" if after else f"{reason}, but it ends too soon."


class _UnclearError(Exception):
    """JSON that Python accepts and Kibitz does not. Its arguments: the text, and the problem."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(entries := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise _UnclearError(f'"{key}"', "is given twice. Keep one.")
    return entries


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise _UnclearError(text, "is no number that JSON can hold. Write a finite one.")
    return number


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=_finite, parse_constant=_finite)


def require_shallow(value: Any, where: str) -> None:
    """Refuse lists and tables that lie inside each other too deeply."""
    level = [value]
    for _ in range(MOST_DEPTH):
        level = [
            item
            for holder in level
            if isinstance(holder, dict | list)
            for item in (holder.values() if isinstance(holder, dict) else holder)
        ]
    if any(isinstance(item, dict | list) for item in level):
        raise too_deep(where)


def too_deep(where: str) -> InputError:
    """The error for data that is nested past the limit."""
    return InputError(f"{where}: this is nested more than {MOST_DEPTH} deep. Make it flatter.")
