"""Paths in a game file, as people on Windows and macOS paste them."""

import os
import plistlib
from pathlib import Path

import pytest

import kibitz
from kibitz.backends.engine.game_files import EngineFile
from kibitz.backends.engine.paths import find_program

SPACED = r"C:\Program Files\Godot 4\Godot_v4.6_console.exe"


def read(text):
    Path("game.toml").write_text(text, encoding="utf-8")
    return EngineFile.read(Path("game.toml"))


@pytest.mark.parametrize(
    "path",
    [
        r"C:\Users\me\Godot_v4.exe",
        r"C:\tools\new\fast\run.exe",
        r"D:\ゲーム\O'Brien #2\godot.exe",
        r"\\nas\tools\run.exe",
        r"..\tools\run.exe",
        r"tools\node",
        r"%LOCALAPPDATA%\tools\run.exe",
        SPACED,
    ],
)
@pytest.mark.parametrize("quotes", ['"{}"', '""{}""'])
def test_a_pasted_path_is_read_as_it_stands(path, quotes):
    text = f'command = [{quotes.format(path)}, "", "C:\\bin\\", "--headless"]  # "\\q'
    program, *arguments = read(text).command
    assert (program.strip('"'), arguments) == (path, ["", "C:\\bin\\", "--headless"])


@pytest.mark.parametrize(
    "value",
    [
        f'"{SPACED} --headless"',
        f'""{SPACED}" --headless"',
        f"'\"{SPACED}\" --headless'",
        f"['\"{SPACED}\"', '--headless']",
        f'["\u202a{SPACED}", "--headless"]',
        '["{}", "--headless"]'.format(SPACED.replace("\\", "\\\\")),
    ],
)
def test_spaces_and_explorers_marks_do_not_break_a_path(value):
    assert read(f"command = {value}").command == [SPACED, "--headless"]


def test_escapes_that_are_no_path_keep_their_meaning():
    command = read(r'command = ["caf\u00e9.exe", "import a\nprint(\"b\")", "\t"]').command
    assert command == ["café.exe", 'import a\nprint("b")', "\t"]


def test_a_line_that_is_still_not_toml_is_told_how_to_write_a_path():
    with pytest.raises(kibitz.InputError, match=r"line 1: .*in single quotes"):
        read(f'command = "{SPACED}" --headless')


def program(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o755)
    return path


@pytest.mark.skipif(os.name == "nt", reason="Windows runs no file without a suffix")
def test_a_mac_application_stands_for_the_program_inside_it(tmp_path):
    bundle = tmp_path / "My Apps" / "Godot_mono.app"
    inner = program(bundle / "Contents/MacOS/Godot")
    assert find_program(f"{bundle}/", tmp_path) == inner
    program(bundle / "Contents/MacOS/A helper")
    (bundle / "Contents/Info.plist").write_bytes(plistlib.dumps({"CFBundleExecutable": "Godot"}))
    assert find_program(str(bundle).replace(" ", "\\ "), tmp_path) == inner


def test_a_program_is_found_through_quotes_variables_and_an_unpacked_folder(tmp_path, monkeypatch):
    inner = program(tmp_path / "tools" / "Godot.exe" / "Godot.exe")
    monkeypatch.setenv("GAME_TOOLS", str(tmp_path / "tools"))
    for name in (f'"{inner}"', r"tools\Godot.exe", r"%GAME_TOOLS%\Godot.exe"):
        assert find_program(name, tmp_path) == inner
    assert find_program("tools/", tmp_path) is None
