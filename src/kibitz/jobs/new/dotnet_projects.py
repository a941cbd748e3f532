"""Finds room for a new C# game where the projects that are already there do not notice it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from xml.sax.saxutils import escape

from kibitz.game.errors import InputError

_LIBRARY, _PROJECT, _SHIM = "Kibitz", "Rules.csproj", "IsExternalInit.cs"
_BESIDE, _HIDDEN = "kibitz-rules", ".kibitz-rules"

_NO_DEFAULT_FILES = re.compile(r"(?i)<EnableDefault(Compile)?Items>\s*false")
_EVERY_FILE = re.compile(r"""<Compile\s+Include=["']([^"']*;)?(\.[\\/])?\*\*""")
_DEFINES_SHIM = re.compile(r"class\s+IsExternalInit\b|Include=\"IsExternalInit\"")
_GENERATED = re.compile(r"\..*|bin|obj|Library|Temp|node_modules")


@dataclass(frozen=True)
class CsharpLayout:
    """Where the files go in `folder`, which always gets the game file.

    A project compiles every C# file in and below its folder, but for those in hidden folders. And
    `dotnet build` stops working in a folder that has two projects.
    """

    folder: Path
    home: str
    """The folder of the example and its project."""
    library: str

    @classmethod
    def of(cls, folder: Path) -> Self:
        """The plainest layout that changes no other project."""
        here = folder.resolve()
        places = [here, *here.parents]
        projects = {each: _text(each) for place in places for each in place.glob("*.csproj")}
        if greedy := next((each for each in projects if _EVERY_FILE.search(projects[each])), None):
            raise InputError(
                f"{greedy} compiles every C# file below it, and would take in the new ones. Name a "
                f"folder outside {greedy.parent}."
            )
        in_assets = any(each.name == "Assets" and _is_unity(each.parent) for each in places)
        if in_assets or any(map(_takes_default_files, projects.values())):
            return cls(folder, _HIDDEN, f"{_HIDDEN}/{_LIBRARY}")
        taken = _is_unity(here) or any(here.glob("*.*proj")) or any(here.glob("*.sln*"))
        return cls(folder, _BESIDE if taken else "", _LIBRARY)

    def arrange(self, files: dict[str, bytes]) -> dict[str, bytes]:
        """The files of a new game, as this layout names and words them."""
        placed = {self._place(name): content for name, content in files.items()}
        project, own = self._place(_PROJECT), [*_own_files(self.folder)]
        if any(_DEFINES_SHIM.search(_text(each)) for each in own):
            del placed[f"{self.library}/{_SHIM}"]
        if self.home:
            placed["kibitz.toml"] = self._game_file(placed["kibitz.toml"].decode()).encode()
        others = sorted({each.parent for each in own if each.suffix == ".csproj"})
        items = [f'<Compile Remove="{self._item(each)}/**" />' for each in others]
        if self.home:
            items = [f'<Compile Include="../{_LIBRARY}/*.cs" />'] * (self.home == _BESIDE)
        if items:
            group = "".join(
                ["  <ItemGroup>\n", *(f"    {item}\n" for item in items), "  </ItemGroup>\n"]
            )
            placed[project] = placed[project].replace(
                b"</Project>", f"{group}\n</Project>".encode()
            )
        return placed

    def _place(self, name: str) -> str:
        if name.startswith(f"{_LIBRARY}/"):
            return self.library + name.removeprefix(_LIBRARY)
        moves = self.home and name.endswith((".cs", ".csproj"))
        return f"{self.home}/{name}" if moves else name

    def _game_file(self, text: str) -> str:
        sources = f'"{self.home}/**/*.cs"' + (f', "{_LIBRARY}"' if self.home == _BESIDE else "")
        text = re.sub(r'"(?=bin[/"]|Rules\.csproj")', f'"{self.home}/', text)
        note = f"# The example is in {self.home}, out of the way of the project that was here.\n"
        return note + text.replace('"**/*.cs"', sources)

    def _item(self, path: Path) -> str:
        """A path as MSBuild takes it."""
        name = path.relative_to(self.folder).as_posix()
        return escape(re.sub(r"[%$@;*?\"']", lambda sign: f"%{ord(sign[0]):02X}", name))


def _takes_default_files(project: str) -> bool:
    return bool(re.search(r"\bSdk\b", project)) and not _NO_DEFAULT_FILES.search(project)


def _is_unity(folder: Path) -> bool:
    return (folder / "Assets").is_dir() and (folder / "ProjectSettings").is_dir()


def _own_files(folder: Path) -> Iterator[Path]:
    """The C# files and projects that someone wrote, in and below the folder."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _GENERATED.fullmatch(name)]
        yield from (Path(parent, name) for name in names if name.endswith((".cs", ".csproj")))


def _text(path: Path) -> str:
    try:
        return path.read_bytes().replace(b"\0", b"").decode(errors="replace")
    except OSError:
        return ""
