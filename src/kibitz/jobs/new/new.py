"""`kibitz.new`: a game to start from."""

import os
import re
import sys
from pathlib import Path

from kibitz.game.errors import InputError, suggest
from kibitz.jobs.new import glue
from kibitz.jobs.new.dotnet_projects import fit_beside_projects
from kibitz.jobs.new.glue import GAME_FILE, UNITY_PACKAGE, holds, list_files

_PACKAGE = Path(__file__).parents[2]
_SHIPPED = _PACKAGE if (_PACKAGE / "sdk").is_dir() else _PACKAGE.parent.parent
"""A wheel holds the SDKs and the guide inside the package, and a checkout at its root."""
GUIDE = _SHIPPED / "docs" / "connecting.md"
_LIBRARIES = {"godot": "addons/kibitz", "csharp": "Kibitz", "js": "kibitz", "unity": UNITY_PACKAGE}
"""Where each engine's SDK lies, beside its example."""

_GODOT_DATA = ("*.tres", "*.json", "*.csv")
_SOURCE_FOLDERS = ("src", "lib", "data")


def new(
    file: str | os.PathLike[str] | None = None, *, flat: bool = False, engine: str | None = None
) -> Path:
    """Write a small working game, and return its GAME argument. It never overwrites a file.

    With an `engine`, `file` is a folder, which also gets that engine's SDK. A game that is
    already there gets the first lines of its glue, and builds as it did.
    """
    if engine is not None:
        if flat:
            raise InputError("A flat game is written in Python. Leave out --flat or --engine.")
        is_here = _engine_for(Path(), engine.lower())[1]
        return _new_engine_game(
            Path(file or ("." if is_here else "my_game")).expanduser(), engine.lower()
        )
    path = Path(file or "my_game.py").expanduser()
    if path.is_dir():
        path /= "my_game.py"
    elif path.suffix != ".py":
        path = path.with_name(path.name + ".py")
    if path.stem in {*sys.stdlib_module_names, "kibitz"}:
        raise InputError(
            f"{path} would hide the module '{path.stem}' from every program in its folder. Give "
            "another name, as in: kibitz new my_game.py"
        )
    if os.path.lexists(path):
        raise InputError(f"{path} already exists. Give another name, as in: kibitz new other.py")
    template = Path(__file__).with_name("templates") / ("flat.py" if flat else "plain.py")
    _write(path, template.read_bytes())
    return path


def _engine_for(folder: Path, wanted: str) -> tuple[str, bool]:
    """The SDK to write, and whether the folder holds a game for it already."""
    found = glue.engine_of(folder.resolve())
    fits = found is not None and wanted in (found, "auto", "csharp" if found == "unity" else None)
    return (found, True) if found and fits else (wanted, False)


def _new_engine_game(folder: Path, wanted: str) -> Path:
    engine, has_game = _engine_for(folder, wanted)
    if engine in ("unity", "auto") and not has_game:
        what = "Unity project with a scene" if engine == "unity" else "game that Kibitz knows"
        raise InputError(
            f"There is no {what} here. Run this in your project's top folder, which has "
            "project.godot, Assets or package.json. Or start from an example with --engine godot, "
            "csharp or js. A game in Python needs no such step."
        )
    if engine not in _LIBRARIES:
        raise InputError(
            f"There is no SDK for '{engine}'. {suggest(engine, [*_LIBRARIES, 'auto'])}"
        )
    sdks = _SHIPPED / "sdk"
    library, project = _LIBRARIES[engine], folder.resolve()
    files = glue.unity_files(project, sdks) if engine == "unity" else _example(sdks, engine)
    if engine == "csharp":
        files, library = fit_beside_projects(folder, files)
    elif engine == "godot":
        _fit_godot_project(folder, files)
        if has_game:
            glue.add_godot_glue(project, files)
    elif engine == "js" and not _is_empty(folder):
        del files["jsconfig.json"]  # it would set how editors check the user's scripts
        list_files(files, [name for name in _SOURCE_FOLDERS if holds(folder / name, "*.*")])
        if has_game:
            glue.add_js_glue(project, files)
    taken = [folder / name for name in files if os.path.lexists(folder / name)]
    if taken or not _is_empty(folder / library):
        raise InputError(f"{[*taken, folder / library][0]} already exists. Name another folder.")
    for name, content in files.items():
        _write(folder / name, content)
    return folder / GAME_FILE


def _example(sdks: Path, engine: str) -> dict[str, bytes]:
    """The SDK, the example game and its personality."""
    source = sdks / engine
    sdk = (source / _LIBRARIES[engine]).glob("*.cs" if engine == "csharp" else "*")
    paths = [*sdk, *source.glob("*.*")]
    files = {
        each.relative_to(source).as_posix(): each.read_bytes() for each in paths if each.is_file()
    }
    return files | {each.name: each.read_bytes() for each in (sdks / "python").glob("*.json")}


def _fit_godot_project(folder: Path, files: dict[str, bytes]) -> None:
    settings = folder / "project.godot"
    if settings.is_file():
        if re.search(rb"(?m)^config_version=[1-4]\b", settings.read_bytes()):
            raise InputError(f"{settings} is for Godot 3. The SDK needs Godot 4.5 or later.")
        del files[settings.name]
        # Its scripts may well use class_name.
        files[GAME_FILE] = files[GAME_FILE].replace(b"# build =", b"build =")
        tops = [each for each in folder.glob("[!.]*") if each.is_dir() and each.name != "addons"]
        list_files(files, [each.name for kind in _GODOT_DATA for each in folder.glob(kind)])
        data = [(top, kind) for top in sorted(tops) for kind in _GODOT_DATA if holds(top, kind)]
        list_files(files, [f"{top.name}/**/{kind}" for top, kind in data])
        return
    outer = next(
        (each for each in folder.resolve().parents if (each / settings.name).is_file()), None
    )
    if outer and not _is_empty(folder):
        raise InputError(
            f"A new project in {folder} would hide its files from the Godot project in {outer}. "
            "Name that project's own folder, or a new one."
        )


def _is_empty(folder: Path) -> bool:
    return not os.path.lexists(folder) or (folder.is_dir() and not any(folder.glob("*")))


def _write(target: Path, content: bytes) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from None
