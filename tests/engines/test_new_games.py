"""`kibitz new`, alone and beside projects that were there first."""

import os
import subprocess
from pathlib import Path

import pytest

import kibitz
from kibitz.backends.engine.game_files import EngineFile

APP = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>{}
</PropertyGroup></Project>"""
LISTED = APP.format("<EnableDefaultCompileItems>false</EnableDefaultCompileItems>")

COMMON_NAMES = """Action Type Message Task Game Rng Random List Json Line Tick Path File Math Object
Exception Console Timer Thread Stream Array Enum String Tuple Queue Stack Func Dictionary Enumerable
Choice Pack Budget Judge Values Bridge Opponent Personality Program Card Table Environment Convert
Delegate Expression Guid Encoding Nullable Activator Stopwatch ValueTask Curves Index Range"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def all_files():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["js", "godot"])
def test_a_new_game_runs_as_it_is_written(request, monkeypatch, name):
    program = Path(request.getfixturevalue("node" if name == "js" else name)("")[0])
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    game = kibitz.new("mine", engine=name)
    assert kibitz.think(game, "mine/knight.json:level=1").action
    with pytest.raises(kibitz.InputError, match="already exists"):
        kibitz.new("mine", engine=name)


def test_a_godot_project_keeps_its_settings_and_has_its_class_names_scanned():
    Path("project.godot").write_text("mine")
    ours, fresh = (kibitz.new(folder, engine="godot").read_text() for folder in (".", "fresh"))
    assert "\nbuild = " in ours and "\nbuild = " not in fresh
    assert Path("project.godot").read_text() == "mine"


@pytest.mark.parametrize(
    ("engine", "data"),
    [("godot", "cards/rare/axe.tres"), ("godot", "cards.json"), ("js", "src/rules/cards.ts")],
)
def test_the_projects_data_is_a_part_of_its_rules(engine, data):
    write({"project.godot": "", data: "1"})
    game = kibitz.new(".", engine=engine)
    before = EngineFile.read(game).digest
    write({data: "2"})
    assert EngineFile.read(game).digest != before


def test_the_csharp_compiles_at_unitys_level_beside_common_names_and_records(compile_csharp):
    types = "".join(f"public class {name} {{ }}\n" for name in COMMON_NAMES.split())
    write({"Types.cs": types + "public record Move(int From) { public int To { get; init; } }"})
    kibitz.new(".", engine="csharp")
    compile_csharp(Path().rglob("*.cs"), Path())


def test_a_csharp_app_builds_the_same_files_and_the_new_game_runs(dotnet, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(dotnet).parent), prepend=os.pathsep)
    write({"App.csproj": APP.format(""), "Program.cs": "System.Console.Write(1);"})
    game = kibitz.new(".", engine="csharp")
    assert kibitz.think(game, "random").action
    # With no project named, this fails if the folder has two.
    listed = subprocess.run([dotnet, "msbuild", "-getItem:Compile"], capture_output=True, text=True)
    assert listed.stdout.count('"Identity"') == 1 and "Program.cs" in listed.stdout


@pytest.mark.parametrize(
    ("files", "folder", "project", "library"),
    [
        ({"Saves/Saves.csproj": APP}, ".", "Rules.csproj", "Kibitz"),
        ({"Game.sln": ""}, ".", "kibitz-rules/Rules.csproj", "Kibitz"),
        ({"Listed.csproj": LISTED}, ".", "kibitz-rules/Rules.csproj", "Kibitz"),
        ({"Assets/A.cs": "", "ProjectSettings/a": ""}, ".", "kibitz-rules/Rules.csproj", "Kibitz"),
        ({"App.csproj": APP}, "x", "x/.kibitz-rules/Rules.csproj", "x/.kibitz-rules/Kibitz"),
    ],
)
def test_a_csharp_game_keeps_out_of_other_projects_way(files, folder, project, library):
    write(files)
    before = all_files()
    kibitz.new(folder, engine="csharp")
    after = all_files()
    assert before.items() < after.items() and {project, f"{library}/Game.cs"} < after.keys()
    assert {Path(name).suffix for name in after.keys() - before} == {
        ".cs",
        ".csproj",
        ".json",
        ".toml",
    }
    assert ('Remove="Saves/**"' in Path(project).read_text()) == ("Saves/Saves.csproj" in files)


def test_a_project_that_has_its_own_is_external_init_gets_no_second():
    write({"Shims/Init.cs": "internal static class IsExternalInit { }"})
    kibitz.new(".", engine="csharp")
    assert Path("Kibitz/Game.cs").exists() and not Path("Kibitz/IsExternalInit.cs").exists()


def test_a_bare_script_with_its_cards_beside_it_gets_glue_and_a_table():
    write({"game.js": "class Game {}", "cards.json": '[{"name": "Jab", "cost": 1}]'})
    write({"settings.json": '{"volume": 3}'})
    text = kibitz.new(engine="auto").read_text("utf-8")
    assert Path("kibitz-glue.mjs").is_file() and text.endswith('[data]\ncards = ["cards.json"]\n')


def test_scripts_that_were_there_get_no_new_settings():
    write({"src/app.js": ""})
    kibitz.new(".", engine="js")
    kibitz.new("fresh", engine="js")
    assert [path.parent.name for path in Path().rglob("jsconfig.json")] == ["fresh"]


@pytest.mark.parametrize(
    ("files", "target", "engine", "words"),
    [
        ({"A.csproj": '<Compile Include="**/*.cs" />'}, ".", "csharp", "every C# file below it"),
        ({"project.godot": "", "ui/menu.gd": ""}, "ui", "godot", "would hide its files"),
        ({"project.godot": "config_version=4\n"}, ".", "godot", "for Godot 3"),
        ({"kibitz/mine.js": ""}, ".", "js", "already exists"),
        ({"app.py": "import random"}, "random", None, "would hide the module 'random'"),
    ],
)
def test_where_there_is_no_room_nothing_is_written(files, target, engine, words):
    write(files)
    before = all_files()
    with pytest.raises(kibitz.InputError, match=words):
        kibitz.new(target, engine=engine)
    assert all_files() == before
