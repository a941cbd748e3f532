"""The real runtimes. Each fixture is a function from a program in programs/ to its command."""

import functools
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

SDK = Path(__file__).parents[2] / "sdk"
PROGRAMS = Path(__file__).parent / "programs"

_DISPATCH = """
static class Dispatch {
    static void Main(string[] args) =>
        System.Type.GetType(args[0]).GetMethod("Run").Invoke(null, new object[] { args[1..] });
}
"""


def _program(name, *other_places):
    found = next(filter(None, map(shutil.which, [*filter(None, other_places), name])), None)
    return found or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="session")
def node():
    """node("x") runs programs/x.mjs."""
    program = _program("node")
    return lambda name: [program, str(PROGRAMS / f"{name}.mjs")]


@pytest.fixture(scope="session")
def godot(tmp_path_factory):
    """godot("x") runs programs/x.gd, in a project that also holds the SDK and its example."""
    program, project = _program("godot", os.environ.get("GODOT")), tmp_path_factory.mktemp("godot")
    shutil.copytree(SDK / "godot", project, dirs_exist_ok=True)
    for script in PROGRAMS.glob("*.gd"):
        shutil.copy(script, project)
    with (project / "project.godot").open("a") as settings:
        settings.write('[autoload]\nGame="*res://autoload.gd"\n')
    start = [program, "--headless", "--no-header", "--path", str(project), "--script"]
    return lambda name: [*start, f"res://{name}.gd", "--"]


@pytest.fixture(scope="session")
def dotnet():
    root = os.environ.get("DOTNET_ROOT")
    return _program("dotnet", root and str(Path(root, "dotnet")))


@pytest.fixture(scope="session")
def compile_csharp(dotnet):
    """compile_csharp(sources, folder) makes all.dll as Unity would: C# 9, for .NET Standard 2.1."""
    root = Path(dotnet).resolve().parent
    standard = sorted(root.glob("packs/NETStandard.Library.Ref/*/ref/*/netstandard.dll"))
    if not standard:
        pytest.skip("this .NET SDK has no reference pack for .NET Standard 2.1, as 8 and 9 do")
    # No -optimize, as in `kibitz new`: a method that .NET has optimised can lose its line.
    options = ["-nologo", "-langversion:9", "-warnaserror", "-debug:portable"]
    compiler = max(root.glob("sdk/*/Roslyn/bincore/csc.dll"))

    def build(sources, folder):
        command = [dotnet, compiler, *options, f"-r:{standard[-1]}", "-out:all.dll", *sources]
        built = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert built.returncode == 0, built.stdout

    return build


@pytest.fixture(scope="session")
def csharp(dotnet, compile_csharp, tmp_path_factory):
    """csharp("X") runs X.Run(args)."""
    folder = tmp_path_factory.mktemp("csharp")
    (folder / "Dispatch.cs").write_text(_DISPATCH)
    sources = [*SDK.glob("csharp/Kibitz/*.cs"), SDK / "csharp/Joust.cs", *PROGRAMS.glob("*.cs")]
    compile_csharp(["Dispatch.cs", *sources], folder)
    runtime = {"name": "Microsoft.NETCore.App", "version": "6.0.0"}
    options = {"runtimeOptions": {"framework": runtime, "rollForward": "LatestMajor"}}
    (folder / "all.runtimeconfig.json").write_text(json.dumps(options))
    return lambda name: [dotnet, str(folder / "all.dll"), name]


@pytest.fixture(scope="session")
def engine_file(tmp_path_factory):
    """engine_file(command, key=value) is the path of a new file that starts that engine."""

    def write(command, **entries):
        path = tmp_path_factory.mktemp("engine") / "game.toml"
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in entries.items()]
        path.write_text(f"command = {json.dumps(command)}\n" + "".join(lines))
        return str(path)

    return write


@pytest.fixture(scope="session")
def engine(request, engine_file):
    """engine("godot", "Market") is the GAME argument for that test game in that runtime."""

    @functools.cache
    def find(runtime, name):
        if runtime == "python":
            own = {"Joust": SDK / "python/joust.py", "Grouped": PROGRAMS / "grouped.py"}
            return str(own.get(name, f"{PROGRAMS}/twins.py:{name}"))
        start = request.getfixturevalue(runtime)
        if runtime == "godot":
            command = [*start("addons/kibitz/main"), f"res://{name.lower()}.gd"]
            return engine_file(command, transport="tcp")
        command = [*start("games" if runtime == "node" else "Games"), name]
        return engine_file(command, transport="tcp" if name == "Market" else "stdio")

    return find
