"""Guesses the `[data]` of a game file, from where a project keeps its data files."""

import json
import keyword
import re
from collections.abc import Callable
from pathlib import Path

from kibitz.backends.engine.game import EngineGame
from kibitz.backends.engine.patterns import matches

_CARDS = re.compile(r"(?i)cards?$")
_LARGEST = 1 << 20


def data_section(project: Path, top: str, kinds: dict[str, Callable[[bytes], object]]) -> str:
    """A table for each folder under `top` whose files of an ending all pass its test.

    All the folders inside one that is called `cards` make one table. The project's own top folder
    holds many settings, so there only a file of that name counts.
    """
    tables: dict[str, list[str]] = {}
    for ending, is_data in kinds.items():
        files = [each for each in matches(project, f"{top}**/*{ending}") if project in each.parents]
        for file in (each for each in files if each.parent == project and _CARDS.search(each.stem)):
            if _fits(file, is_data):
                tables.setdefault("cards", []).append(file.name)
        for folder in sorted({each.parent for each in files} - {project}):
            own, parts = [f for f in files if f.parent == folder], folder.relative_to(project).parts
            if all(_fits(each, is_data) for each in own) and parts[0] != "addons":
                has_scripts = any(each.with_suffix(".gd").is_file() for each in own)
                patterns = [
                    f"{'/'.join(parts)}/*{each}" for each in [ending, ".gd"][: 1 + has_scripts]
                ]
                tables.setdefault(_table_name(parts), []).extend(patterns)
    lines = [f"{name} = {json.dumps(own, ensure_ascii=False)}\n" for name, own in tables.items()]
    note = "\n# The files whose numbers --set can change. Kibitz never writes to them.\n"
    return f"{note}[data]\n{''.join(lines)}" if lines else ""


def is_json(content: bytes) -> bool:
    """Whether it holds an object or a list."""
    try:
        return isinstance(json.loads(content), dict | list)
    except ValueError:
        return False


def _fits(file: Path, is_data: Callable[[bytes], object]) -> bool:
    return file.stat().st_size < _LARGEST and bool(is_data(file.read_bytes()))


def _table_name(folders: tuple[str, ...]) -> str:
    if any(map(_CARDS.search, folders)):
        return "cards"
    name = "_".join(re.findall(r"[a-z0-9]+", folders[-1].lower()))
    is_free = name.isidentifier() and not (keyword.iskeyword(name) or hasattr(EngineGame, name))
    return name if is_free else f"data_{name}"
