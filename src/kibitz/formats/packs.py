"""The pack format: a deals file whose lines also hold proofs. See `docs/deals.md`."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

from kibitz.formats.deals import PACK_FORMAT, DealLine, read_deal_lines
from kibitz.game.errors import InputError

VERSION = 1
CONTENTS = "pack_contents"

_FIELDS: dict[str, Any] = {"moves": list, "settings": dict, "also": list, "difficulty": str}
_FIELDS |= {"rating": int | float, "game": str, "bundled": bool, "digest": str, "checksum": str}
_SUMMED = ("deal", "moves", "settings", "also", "difficulty", "rating", "game", "digest")
_KEYS = {*_FIELDS, "id", "deal", "bot_wins", "nodes", "format", "version", CONTENTS}


def checksum(entry: dict[str, Any]) -> str:
    """Shows an edit, though not who made it. It leaves out `id` and any keys of the user's own."""
    # Many JSON writers turn 1.0 into 1.
    parts = json.loads(json.dumps([entry[name] for name in _SUMMED]), parse_float=_plain_number)
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def _plain_number(text: str) -> float:
    return int(float(text)) if float(text).is_integer() else float(text)


def proofs_of(entry: dict[str, Any]) -> list[dict[str, Any]]:
    """Each set of rule numbers for which a line is proved, with its moves."""
    return [{"settings": entry["settings"], "moves": entry["moves"]}, *entry["also"]]


def read_pack(path: Path) -> list[DealLine]:
    """A pack's lines, each with the fields of its version."""
    lines = read_deal_lines(path)
    for line in lines:
        require_pack_line(line)
    return lines


def require_pack_line(line: DealLine) -> None:
    """Refuse a line that `pack` cannot have written."""
    entry = line.entry
    if entry.get("format") != PACK_FORMAT:
        raise InputError(f"{line.where}: this is a deal with no proof. `kibitz pack` writes packs.")
    if entry.get("version") != VERSION:
        raise InputError(
            f"{line.where}: this Kibitz reads packs of version {VERSION}, not "
            f"{entry.get('version')!r}. Upgrade Kibitz, or restore the line."
        )
    wrong = [name for name, kind in _FIELDS.items() if not isinstance(entry.get(name), kind)]
    if not wrong and not all(map(_is_proof, proofs_of(entry))):
        wrong = ["moves"]
    if CONTENTS in entry and not _is_contents(entry[CONTENTS]):
        wrong.append(CONTENTS)
    if wrong:
        raise InputError(
            f"{line.where}: '{wrong[0]}' is missing or of the wrong type. Make the pack again."
        )


def _is_contents(contents: Any) -> bool:
    match contents:
        case {"deals": int() | float() as count, "digest": str()}:  # Godot saves 5 as 5.0
            return 0 < count < 1 << 40
    return False


def _is_proof(proof: Any) -> bool:
    return (
        isinstance(proof, dict)
        and isinstance(proof.get("settings"), dict)
        and isinstance(proof.get("moves"), list)
        and all(isinstance(move, str) for move in proof["moves"])
    )


def contents_of(checksums: Collection[str]) -> dict[str, Any]:
    """What each line says of its whole pack, so that a pack cannot lose a line unnoticed."""
    digest = hashlib.sha256(" ".join(sorted(checksums)).encode()).hexdigest()[:16]
    return {"deals": len(checksums), "digest": digest}


def missing_from(lines: list[DealLine]) -> int:
    """How many deals are missing. A file may hold several packs, in any order."""
    packs: dict[tuple[int, str], set[str]] = defaultdict(set)
    for line in lines:
        if contents := line.entry.get(CONTENTS):
            packs[int(contents["deals"]), contents["digest"]].add(line.entry["checksum"])
    return sum(
        max(count - len(checksums), 1)
        for (count, digest), checksums in packs.items()
        if contents_of(checksums) != {"deals": count, "digest": digest}
    )


def is_untouched_pack(path: Path) -> bool:
    """Whether the file holds nothing but what `pack` wrote."""
    entries = [line.entry for line in read_pack(path)]
    return all(each.keys() <= _KEYS and checksum(each) == each["checksum"] for each in entries)
