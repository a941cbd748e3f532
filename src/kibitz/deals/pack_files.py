"""The pack format: a deals file whose lines also hold proofs. See `docs/deals.md`."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kibitz.rules.deals import DealLine, read_deal_lines
from kibitz.rules.errors import InputError

FORMAT, VERSION = "kibitz-pack", 1

_FIELDS: dict[str, Any] = {"moves": list, "settings": dict, "also": list, "difficulty": str}
_FIELDS |= {"rating": int | float, "game": str, "bundled": bool, "digest": str, "checksum": str}
_SUMMED = ("deal", "moves", "settings", "also", "difficulty", "rating", "game", "digest")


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


def settings_of(line: DealLine) -> dict[str, Any]:
    """The rule numbers for which a line was proved, if it is from a pack."""
    settings = line.entry.get("settings") if line.entry.get("format") == FORMAT else None
    return settings if isinstance(settings, dict) else {}


def read_pack(path: Path) -> list[DealLine]:
    """A pack's lines, each with the fields of its version."""
    lines = read_deal_lines(path)
    for line in lines:
        require_pack_line(line)
    return lines


def require_pack_line(line: DealLine) -> None:
    """Refuse a line that `pack` cannot have written."""
    entry = line.entry
    if entry.get("format") != FORMAT:
        raise InputError(f"{line.where}: this is a deal with no proof. `kibitz pack` writes packs.")
    if entry.get("version") != VERSION:
        raise InputError(
            f"{line.where}: this Kibitz reads packs of version {VERSION}, not "
            f"{entry.get('version')!r}. Upgrade Kibitz, or restore the line."
        )
    wrong = [name for name, kind in _FIELDS.items() if not isinstance(entry.get(name), kind)]
    if not wrong and not all(map(_is_proof, proofs_of(entry))):
        wrong = ["moves"]
    if wrong:
        raise InputError(
            f"{line.where}: '{wrong[0]}' is missing or of the wrong type. Make the pack again."
        )


def _is_proof(proof: Any) -> bool:
    return (
        isinstance(proof, dict)
        and isinstance(proof.get("settings"), dict)
        and isinstance(proof.get("moves"), list)
        and all(isinstance(move, str) for move in proof["moves"])
    )


class PackWriter:
    """Writes beside the file, which is replaced only by `keep`."""

    def __init__(self, path: Path) -> None:
        if path.exists() and not (path.is_file() and _may_replace(path)):
            raise InputError(f"{path} exists and is not a pack. Name another file with --out.")
        self._path, self._draft = path, path.with_name(f".{path.name}.{os.getpid()}.part")
        with self._reporting():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._draft.open("w", encoding="utf-8", newline="\n")

    def add(self, entry: dict[str, Any]) -> None:
        """Write one line."""
        whole = entry | {"format": FORMAT, "version": VERSION, "checksum": checksum(entry)}
        with self._reporting():
            self._file.write(json.dumps(whole, separators=(",", ":")) + "\n")

    def keep(self) -> None:
        """Make the lines so far the pack."""
        with self._reporting():
            self._file.close()
            self._draft.replace(self._path)

    def close(self) -> None:
        """Drop what was not kept."""
        with contextlib.suppress(OSError):
            self._file.close()
        self._draft.unlink(missing_ok=True)

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot write {self._path}: {error.strerror}. Mend that, and add --resume."
            ) from None


def _may_replace(path: Path) -> bool:
    with contextlib.suppress(OSError), path.open("rb") as file:
        first = file.readline()
        return not first or FORMAT.encode() in first
    return False
