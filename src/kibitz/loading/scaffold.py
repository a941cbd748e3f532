"""`kibitz.new`: a game to start from."""

import os
from pathlib import Path

from kibitz.rules.errors import InputError, suggest

_PACKAGE = Path(__file__).parent.parent
_LIBRARIES = {"godot": "addons/kibitz", "csharp": "Kibitz", "js": "kibitz"}
"""Where each engine's SDK lies, beside its example."""

_GAME_FILE = "kibitz.toml"
_PROJECT_FILES = ("project.godot", "jsconfig.json", "nuget.config")
"""A project that has one of these already keeps its own."""


def new(
    file: str | os.PathLike[str] | None = None, *, flat: bool = False, engine: str | None = None
) -> Path:
    """Write a small working game, and return its GAME argument. It never overwrites a file.

    With an `engine`, `file` is a folder, which also gets that engine's SDK.
    """
    if engine is not None:
        if flat:
            raise InputError("A flat game is written in Python. Leave out --flat or --engine.")
        return _new_engine_game(Path(file or "my_game").expanduser(), engine.lower())
    path = Path(file or "my_game.py").expanduser()
    if path.is_dir():
        path /= "my_game.py"
    elif path.suffix != ".py":
        path = path.with_name(path.name + ".py")
    if path.exists():
        raise InputError(f"{path} already exists. Give another name, as in: kibitz new other.py")
    template = _PACKAGE / "loading" / "templates" / ("flat.py" if flat else "plain.py")
    _write(path, template.read_bytes())
    return path


def _new_engine_game(folder: Path, engine: str) -> Path:
    if engine not in _LIBRARIES:
        raise InputError(f"There is no SDK for '{engine}'. {suggest(engine, _LIBRARIES)}")
    # A wheel holds the SDKs inside the package, and a checkout at its root.
    sdks = _PACKAGE / "sdk" if (_PACKAGE / "sdk").is_dir() else _PACKAGE.parent.parent / "sdk"
    source, library = sdks / engine, _LIBRARIES[engine]
    copies = {path: folder / library / path.name for path in (source / library).iterdir()}
    example = [*source.glob("*.*"), *(sdks / "python").glob("*.json")]
    copies |= {path: folder / path.name for path in example if path.is_file()}
    for name in _PROJECT_FILES:
        if (folder / name).exists():
            copies.pop(source / name, None)
    if taken := next((path for path in copies.values() if path.exists()), None):
        raise InputError(f"{taken} already exists. Name another folder.")
    contents = {target: path.read_bytes() for path, target in copies.items()}
    game_file = folder / _GAME_FILE
    if (folder / "project.godot").exists():  # its scripts may well use class_name
        contents[game_file] = contents[game_file].replace(b"# build =", b"build =")
    for target, content in contents.items():
        _write(target, content)
    return game_file


def _write(target: Path, content: bytes) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from None
