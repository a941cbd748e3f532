"""Finds room for a new C# game where the projects that are already there do not notice it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from kibitz.game.errors import InputError

_LIBRARY, _PROJECT, _SHIM = "Kibitz", "Rules.csproj", "IsExternalInit.cs"
_BESIDE, _HIDDEN = "kibitz-rules", ".kibitz-rules"

_NO_DEFAULT_FILES = re.compile(r"(?i)<EnableDefault(Compile)?Items>\s*false")
_EVERY_FILE = re.compile(r"""<Compile\s+Include=["']([^"']*;)?(\.[\\/])?\*\*""")
_DEFINES_SHIM = re.compile(r"class\s+IsExternalInit\b|Include=\"IsExternalInit\"")
_GENERATED = re.compile(r"\..*|bin|obj|Library|Temp|node_modules")


def fit_beside_projects(folder: Path, files: dict[str, bytes]) -> tuple[dict[str, bytes], str]:
    """A new game's files, placed and edited so as to change no project. Also the SDK's folder."""
    home, own = _example_folder(folder.resolve()), [*_own_files(folder)]
    library = f"{_HIDDEN}/{_LIBRARY}" if home == _HIDDEN else _LIBRARY
    if any(_DEFINES_SHIM.search(_text(each)) for each in own):
        del files[f"{_LIBRARY}/{_SHIM}"]
    if home:
        files["kibitz.toml"] = _moved_game_file(files["kibitz.toml"].decode(), home).encode()
        items = [f'<Compile Include="../{_LIBRARY}/*.cs" />'] if home == _BESIDE else []
    else:
        others = sorted({each.parent for each in own if each.suffix == ".csproj"})
        items = [f'<Compile Remove="{_escaped(each.relative_to(folder))}/**" />' for each in others]
    if items:
        lines = "".join(f"    {item}\n" for item in items)
        ending = f"  <ItemGroup>\n{lines}  </ItemGroup>\n\n</Project>"
        files[_PROJECT] = files[_PROJECT].replace(b"</Project>", ending.encode())

    def place(name: str) -> str:
        if name.startswith(f"{_LIBRARY}/"):
            return library + name.removeprefix(_LIBRARY)
        return f"{home}/{name}" if home and name.endswith((".cs", ".csproj")) else name

    return {place(name): content for name, content in files.items()}, library


def _example_folder(here: Path) -> str:
    """The subfolder for the example and its project, or "" if they need none.

    A project compiles every C# file in and below its folder, but for those in hidden folders. And
    `dotnet build` stops working in a folder that has two projects.
    """
    places = [here, *here.parents]
    projects = {each: _text(each) for place in places for each in place.glob("*.csproj")}
    if greedy := next((each for each in projects if _EVERY_FILE.search(projects[each])), None):
        raise InputError(
            f"{greedy} compiles every C# file below it, and would take in the new ones. Name a "
            f"folder outside {greedy.parent}."
        )
    in_assets = any(each.name == "Assets" and _is_unity(each.parent) for each in places)
    if in_assets or any(map(_takes_default_files, projects.values())):
        return _HIDDEN
    taken = _is_unity(here) or any(here.glob("*.*proj")) or any(here.glob("*.sln*"))
    return _BESIDE if taken else ""


def _moved_game_file(text: str, home: str) -> str:
    sources = f'"{home}/**/*.cs"' + (f', "{_LIBRARY}"' if home == _BESIDE else "")
    text = re.sub(r'"(?=bin[/"]|Rules\.csproj")', f'"{home}/', text)
    note = f"# The example is in {home}, out of the way of the project that was here.\n"
    return note + text.replace('"**/*.cs"', sources)


def _escaped(path: Path) -> str:
    """A path as MSBuild takes it."""
    return escape(re.sub(r"[%$@;*?\"']", lambda sign: f"%{ord(sign[0]):02X}", path.as_posix()))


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
