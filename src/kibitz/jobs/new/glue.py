"""The first glue for a game that already exists, in the place of the example game."""

import json
import re
from pathlib import Path

from kibitz.backends.engine.patterns import matches
from kibitz.jobs.new.data_tables import data_section, is_json

Files = dict[str, bytes]

GAME_FILE = "kibitz.toml"
GLUE_FILES = "kibitz_glue.gd", "kibitz-glue.mjs", "KibitzGlue.cs"
UNITY_PACKAGE = "Packages/com.kibitz.sdk"

_TEMPLATES = Path(__file__).with_name("templates")
_SCRIPT_TAG = re.compile(rb"""<script(?![^>]*module)[^>]*\ssrc=["'](?!\w*:?//)/?([^"'?]+)""")
_BOARD_GAME = re.compile(
    rb"(?s)export (default|const (\w+))[^=]*=?\s*\{(?=.*\bsetup\b)(?=.*\b(moves|phases):)"
)


def engine_of(folder: Path) -> str | None:
    """The kind of game that the folder holds, if it is one that needs glue."""
    if b"run/main_scene=" in _content(folder / "project.godot"):
        return "godot"
    if (folder / "ProjectSettings").is_dir() and holds(folder / "Assets", "*.unity"):
        return "unity"
    is_top = any(
        map(_content, [folder / "package.json", folder / "index.html", *folder.glob("*.js")])
    )
    return "js" if is_top and any(holds(folder, each) for each in ("*.js", "*.ts")) else None


def add_godot_glue(folder: Path, files: Files) -> None:
    """For a project that has a main scene."""
    _without_example(files, "joust.gd")
    files[GLUE_FILES[0]] = (_TEMPLATES / "glue.gd").read_bytes()
    text = files[GAME_FILE].replace(b"joust.gd", GLUE_FILES[0].encode())
    files[GAME_FILE] = text.replace(b'"--script"', b'"--fixed-fps", "60", "--script"')
    list_files(files, ["**/*.tscn"] * holds(folder, "*.tscn"))
    kinds = {".tres": re.compile(rb"(?m)^script = ").search, ".json": is_json}
    files[GAME_FILE] += data_section(folder, "", kinds).encode()  # type: ignore[arg-type]


def add_js_glue(folder: Path, files: Files) -> None:
    """For boardgame.io, for a page that loads scripts, or for modules."""
    _without_example(files, "joust.mjs")
    scripts = [each.decode() for each in _SCRIPT_TAG.findall(_content(folder / "index.html"))]
    loading = (
        'import { runScripts } from "./kibitz/node.js";\n\n'
        "// The page's scripts. Leave out those that draw it or read keys.\n"
        f"runScripts({', '.join(map(json.dumps, scripts))});\n"
    )
    glue = (
        (_TEMPLATES / "glue.mjs").read_bytes().replace(b"IMPORTS", loading.encode() * bool(scripts))
    )
    files[GLUE_FILES[1]] = _board_game_glue(folder) or glue
    files[GAME_FILE] = files[GAME_FILE].replace(b"joust.mjs", GLUE_FILES[1].encode())
    if not holds(folder / "src", "*.*"):  # which is listed already
        list_files(files, [f"**/{each}" for each in ("*.js", "*.ts") if holds(folder, each)])
    files[GAME_FILE] += data_section(folder, "", {".json": is_json}).encode()


def unity_files(folder: Path, sdks: Path) -> Files:
    """The SDK as a package in the project, with the stand-ins in a folder that Unity skips."""
    files = {
        f"{UNITY_PACKAGE}/{each.name}": each.read_bytes()
        for each in (sdks / "csharp/Kibitz").iterdir()
    }
    for each in matches(sdks / "unity", "**/*"):
        name = each.relative_to((sdks / "unity").resolve()).as_posix()
        files[re.sub("^Headless/", f"{UNITY_PACKAGE}/Headless~/", name)] = each.read_bytes()
    settings = "ProjectSettings/EditorBuildSettings.asset", "ProjectSettings/ProjectVersion.txt"
    first = re.search(rb"enabled: 1\s+path: .*?([^/\n]+)\.unity", _content(folder / settings[0]))
    scene = first[1].decode() if first else min(matches(folder, "Assets/**/*.unity")).stem
    files[GLUE_FILES[2]] = files[GLUE_FILES[2]].replace(
        b'"FIRST_SCENE"', json.dumps(scene).encode()
    )
    endings = [f"*.{each}" for each in ("cs", "meta", "unity", "prefab", "asset", "json")]
    list_files(files, [f"Assets/**/{each}" for each in endings if holds(folder / "Assets", each)])
    list_files(files, [each for each in settings if (folder / each).is_file()])
    scripts = {
        guid
        for meta in matches(folder, "Assets/**/*.cs.meta")
        for guid in _guids(meta.read_bytes())
    }
    kinds = {".asset": lambda content: scripts.intersection(_guids(content)[:1]), ".json": is_json}
    files[GAME_FILE] += data_section(folder, "Assets/", kinds).encode()  # type: ignore[arg-type]
    return files


def list_files(files: Files, patterns: list[str]) -> None:
    """Add to the game file's `files`, where a change makes another version of the rules."""
    more = "".join(f", {json.dumps(each, ensure_ascii=False)}" for each in patterns).encode()
    files[GAME_FILE] = re.sub(
        rb"(?m)^files = \[.*(?=\])", lambda line: line[0] + more, files[GAME_FILE]
    )


def holds(folder: Path, pattern: str) -> bool:
    """Whether such a file is in or below the folder."""
    return folder.is_dir() and any(matches(folder, f"**/{pattern}"))


def _board_game_glue(folder: Path) -> bytes | None:
    sources = [
        each for ending in ("js", "ts") for each in sorted(matches(folder, f"**/*.{ending}"))
    ]
    for source in sources if b'"boardgame.io"' in _content(folder / "package.json") else ():
        if found := _BOARD_GAME.search(source.read_bytes()):
            name = f"{{ {found[2].decode()} as rules }}" if found[2] else "rules"
            path = json.dumps(f"./{source.relative_to(folder).as_posix()}")
            return (
                'import * as internal from "boardgame.io/internal";\n'
                'import { BoardgameIo } from "./kibitz/boardgame.js";\n'
                f"import {name} from {path};\n\nexport default new BoardgameIo(rules, internal);\n"
            ).encode()
    return None


def _without_example(files: Files, example: str) -> None:
    del files[example], files["knight.json"]


def _guids(content: bytes) -> list[bytes]:
    return re.findall(rb"guid: (\w+)", content)


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
