"""Paths are taken out of what is shared, and other text stays."""

import json
from pathlib import Path

import pytest

from kibitz.formats.sharing import shareable


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('File "/home/ann/games/duel.py", line 3', 'File "duel.py", line 3'),
        ('File "/Users/Ann Lee/My Games/my duel.py", line 3', 'File "my duel.py", line 3'),
        (r'File "C:\Users\Ann Lee\duel.py", line 3', 'File "duel.py", line 3'),
        (r"C:\Users\O'Brien\My Games (old)\duel.py:3: bad and/or odd", "duel.py:3: bad and/or odd"),
        (r"No such file: 'D:\\Ann\\saves\\1.json'", "No such file: '1.json'"),
        (r'{"at": "C:\\Users\\Ren\u00e9e\\x.csv\nnext"}', r'{"at": "x.csv\nnext"}'),
        (r'"\/home\/ren\u00e9e\/x.csv"', '"x.csv"'),
        (r"'first\n/home/ann/x.csv\nlast'", r"'first\nx.csv\nlast'"),
        ("c:/users/ann/duel.py", "duel.py"),
        (r"\\?\C:\Users\ann\duel.py", "duel.py"),
        (r"\\nas\ann\games\duel.py", "duel.py"),
        ("//nas/ann/duel.py", "duel.py"),
        ("at go (file:///C:/Users/ann/My%20Game/rules.mjs:4:9)", "at go (rules.mjs:4:9)"),
        ("at go (file:///home/ann/rules.mjs:4:9)", "at go (rules.mjs:4:9)"),
        ("at Go() in /builds/ann/Rules.cs:line 4", "at Go() in Rules.cs:line 4"),
        ("sqlite:////home/ann/runs.db", "runs.db"),
        ("~/games/duel.py and ~ann/x", "duel.py and x"),
        ("&#39;/home/ann/x.csv&#39; &quot;/home/ann/y&quot;", "&#39;x.csv&#39; &quot;y&quot;"),
        ("beam:judge=/home/ann/j.py:f,b=/home/ann/k.py:g", "beam:judge=j.py:f,b=k.py:g"),
        ("copy /home/ann/a to /home/ann/b", "copy a to b"),
        ("/home/ann/a:/home/ann/b", "a:b"),
        ("/home/ann/x.csv is bad and/or gone", "x.csv is bad and/or gone"),
        ("/Users/ann/Library/Application Support/duel/save", "save"),
        ("PosixPath('/home/ann')", "PosixPath('...')"),
        (r"WindowsPath('C:/Users/Ann Lee')", "WindowsPath('...')"),
        ("in /home/ann/ there", "in ... there"),
        ("/home/ann/v/lib/python3.12/site-packages/numpy/core.py", "numpy/core.py"),
    ],
)
def test_a_path_of_any_computer_keeps_only_its_name(text, expected):
    assert shareable(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "a/b",
        "/roll",
        "/roll 2d6/3 and/or pass",
        "/move/left",
        "/home",
        "3/4 + 1 / 2",
        "+1/+1 and -2/-2",
        "rnbqkbnr/pppppppp/8/8",
        "https://example.com/home/ann/rules.html",
        "res://scripts/rules.gd",
        "games/duel.py:3",
        "../games/duel.py",
        "<b>Jab</b>",
        r"\o/ /\_/\ \\_// ~/~",
        "X:/O/X",
        r"a\nb\tc",
    ],
)
def test_other_text_stays(text):
    assert shareable(text) == text


def test_a_path_in_the_current_folder_stays_usable(tmp_path, monkeypatch):
    folder = tmp_path / "v1.old copy, final = yes"
    (folder / "my levels").mkdir(parents=True)
    monkeypatch.chdir(folder)
    assert shareable(f"{folder / 'my levels' / '1.txt'}:3: gone") == "my levels/1.txt:3: gone"
    monkeypatch.chdir(folder / "my levels")
    assert shareable(f"{folder / 'duel.py'}:3: gone") == "duel.py:3: gone"


def test_the_home_folder_is_never_named(tmp_path, monkeypatch):
    home = tmp_path / "Ann Lee"
    home.mkdir()
    monkeypatch.setattr(Path, "home", lambda: home)
    monkeypatch.chdir(tmp_path)
    assert shareable([f"in {home} only", str(home / "duel.py")]) == ["in ... only", "duel.py"]


def test_keys_are_shortened_and_none_is_lost():
    data = {"/home/ann/a/x.csv": [1, None], "/home/ann/b/x.csv": {"in": "/home/ann/y"}}
    assert json.dumps(shareable(data)) == '{"x.csv": [1, null], "x.csv (2)": {"in": "y"}}'
