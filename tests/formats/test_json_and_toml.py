"""Each kind of JSON and TOML file, as editors and other programs save it."""

import contextlib
import json
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kibitz
from kibitz.backends.engine.game_files import EngineFile
from kibitz.backends.solitaire.game import read_rules
from kibitz.bots.personality_files import read_personality
from kibitz.formats.deals import read_deal_lines
from kibitz.formats.packs import PackWriter, ProvedDeal, read_pack
from kibitz.formats.replays import Recording, Script, Step
from kibitz.game.data import replace

PROOF = {"id": "é", "deal": {"piles": [[1], [2]]}, "moves": ["a"], "settings": {}, "also": []}
PROOF |= {"difficulty": "easy", "rating": 1.0, "game": "x", "bundled": False, "digest": "0"}
REPLAY = Recording(
    "Épée", False, "0", {"goal": 5}, "crash", 5, Script(2**60, 9, [Step(0, "é", rng=[1, 2, 3, 4])])
)
RULES = {"name": "Épée", "piles": [26, 26], "cells": 2, "build": "suit", "face_down": True}
PERSONALITY = {"name": "Épée", "search": "beam:width=2", "scale": 2.5, "levels": [0, 1]}
PERSONALITY |= {"weights": {"life": [1, 2]}, "strategies": {"rush": {"lean": 1}}}
ENGINE = {"command": ["node", "règles.js"], "transport": "tcp", "numbers": {"luck": 2.5}}


def written_pack():
    with contextlib.closing(PackWriter(Path("clean"))) as writer:
        writer.add(ProvedDeal(**PROOF))
        writer.save(aside=False)
    return json.loads(Path("clean").read_text())


def written_replay():
    REPLAY.save(Path("clean"))
    return json.loads(Path("clean").read_text())


# Each kind's file name, its clean contents, and a function from a path to what was read.
KINDS = {
    "deals": (
        "d.jsonl",
        lambda: {"id": "é", "deal": [1, {"a": 2.5}]},
        lambda path: [(line.id, line.deal) for line in read_deal_lines(path)],
    ),
    "pack": (
        "p.jsonl",
        written_pack,
        lambda path: [(line.id, line.true_checksum()) for line in read_pack(path)],
    ),
    "replay": ("r.json", written_replay, Recording.load),
    "rules": ("r.toml", lambda: RULES, read_rules),
    "personality": ("p.toml", lambda: PERSONALITY, lambda path: read_personality(path, None)),
    "engine": (
        "e.toml",
        lambda: ENGINE,
        lambda path: replace(EngineFile.read(path), digest=""),
    ),
    "json personality": ("p.json", lambda: PERSONALITY, lambda path: read_personality(path, None)),
}


def as_text(data, name, **style):
    if not name.endswith("toml"):
        return json.dumps(data, ensure_ascii=False, **style) + "\n"
    values = {key: json.dumps(value, separators=(",", "=")) for key, value in data.items()}
    return "".join(f"{json.dumps(key)} = {value}\n" for key, value in values.items())


def read(kind, content):
    name, _, reader = KINDS[kind]
    path = Path(f"mon café {name}")
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return reader(path)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=20)
@given(
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    end=st.sampled_from(["\n", "\r\n", "\r", " \n\n"]),
    indent=st.sampled_from([None, 2, "\t"]),
    numbers=st.sampled_from([int, float]),  # Godot saves every number as a float
    sort=st.booleans(),
)
def test_any_way_of_saving_gives_the_same(kind, encoding, end, indent, numbers, sort):
    name, clean, _ = KINDS[kind]
    encoding = "mac_roman" if (encoding, end) == ("cp1252", "\r") else encoding  # as Macs save
    data = json.loads(json.dumps(clean()), parse_int=numbers)
    text = as_text(data, name, indent=indent, sort_keys=sort)
    assert read(kind, text.replace("\n", end).encode(encoding)) == read(
        kind, as_text(clean(), name)
    )


VALUES = st.recursive(
    st.sampled_from([None, True, -1, 0, 3, 2**70, 0.5, 1e300, "", "7", "é\0", "²", "1e999"]),
    lambda inner: st.lists(inner, max_size=2) | st.fixed_dictionaries({"seat": inner}),
    max_leaves=3,
)


def places(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=30)
@given(at=st.integers(0, 999), value=VALUES, junk=st.binary(max_size=2), cut=st.integers(0, 999))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(kind, at, value, junk, cut):
    name, clean, _ = KINDS[kind]
    data = json.loads(json.dumps(clean()))
    whole, spots = as_text(data, name).encode(), list(places(data))
    holder, key = spots[at % len(spots)]
    holder[key], cut = value, cut % len(whole)
    for content in (as_text(data, name), whole[:cut] + junk + whole[cut + 1 :], whole[:cut]):
        try:
            read(kind, content)
        except kibitz.InputError as error:
            assert name in str(error)


@pytest.mark.parametrize(
    "text",
    [
        '[{"id": 7, "deal": 1},\n {"id": 8, "deal": 2}]',
        '{"ID": 7, "Deal": 1},\n// a note\n\ufeff{"id": 8,\n "deal": 2}',
    ],
)
def test_deals_as_a_list_or_joined_by_hand(text):
    assert read("deals", text) == [(7, 1), (8, 2)]


@pytest.mark.parametrize("kind", ["rules", "personality"])
def test_an_empty_name_is_the_files(kind):
    assert read(kind, 'name = ""').name.startswith("mon café")


DEAL = '{"deal": 1}\n'


@pytest.mark.parametrize(
    ("kind", "text", "words"),
    [
        ("deals", DEAL + '{"deal": [1]\n' + DEAL, "line 2: this is not valid JSON"),
        ("deals", DEAL + '{"deal": 1, "deal": 2}', 'line 2: "deal" is given twice'),
        ("deals", DEAL + '{"deal":\n NaN}', "line 3: NaN is no number"),
        ("deals", DEAL + '{"deal": 1e999}', "line 2: 1e999 is no number"),
        ("deals", DEAL + f'{{"deal": {"9" * 5000}}}', "line 2: a number is too long"),
        ("deals", DEAL + '{"deal": [1, ]}', "line 2: .*Remove the comma"),
        ("deals", DEAL + "```", "line 2: .*Expecting value at: ```"),
        ("deals", DEAL + '{"deal": [1', "line 2: .*ends too soon"),
        ("deals", DEAL + "\0", "line 2: there is a null character"),
        ("deals", "[" + DEAL, "line 1: the list has no end"),
        ("deals", DEAL + "[1, 2]", "line 2: expected"),
        ("replay", "{}\n{}", "line 2: a second value"),
        ("rules", "cells = 1\nCells = 2", "lines 1 and 2: .*the same key"),
        ("personality", "\nVersion = 2", "line 2: .*Upgrade"),
        ("personality", "\nname = [1]", "line 2: name must be a single value"),
        ("personality", "\n" + "a." * 200_000 + "a = 1", "line 2: .*nested more than 100"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_unclear_is_refused_at_its_line(kind, text, words):
    with pytest.raises(kibitz.InputError, match=f"café .*, {words}"):
        read(kind, text)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"kind": "Nondeterministic "}, "at `kind`"),
        ({"version": "1"}, "'version' must be 1"),
        ({"seed": "many"}, "at `script.seed`"),
        ({"seed": 2.0**60}, "at `script.seed`"),  # a float this large may have been rounded
        ({"repeat": 2}, "'repeat' is more than the steps"),
        ({"chance": [0, 0, 0, 0]}, "all 0"),
        ({"steps": [{"seat": -1}]}, r"at `script.steps\[0\].seat`"),
    ],
)
def test_a_damaged_replay_names_the_field(change, words):
    data = written_replay()
    (data if change.keys() <= data.keys() else data["script"]).update(change)
    with pytest.raises(kibitz.InputError, match=f"damaged.*{words}.* Run the playtest again"):
        read("replay", json.dumps(data))


@pytest.mark.parametrize("seed", [-1, 2**62 + 1, 2**64 + 1, 10**30 + 1])
def test_a_replays_seed_is_read_exactly(seed):
    data = written_replay()
    data["script"]["seed"] = str(seed)
    assert read("replay", json.dumps(data)).script.seed == seed


@pytest.mark.parametrize("depth", [100, 100_000])
@pytest.mark.parametrize("kind", KINDS)
def test_deep_nesting_is_refused(kind, depth):
    text = as_text({"deal": 0}, KINDS[kind][0]).replace("0", "[" * depth + "]" * depth)
    with pytest.raises(kibitz.InputError, match="nested more than 100 deep"):
        read(kind, text)


def test_nesting_up_to_the_limit_is_read():
    assert read("deals", '{"deal": ' + "[" * 99 + "]" * 98 + ", []]}")


@pytest.mark.parametrize(
    ("kind", "megabytes"), [("pack", 1000), ("replay", 100), ("rules", 1), ("personality", 1)]
)
def test_a_file_past_its_size_is_refused_unread(kind, megabytes):
    name, _, reader = KINDS[kind]
    Path(name).touch()
    os.truncate(name, megabytes * 1_000_000 + 1)
    with pytest.raises(kibitz.InputError, match=f"larger than {megabytes:,} MB"):
        reader(Path(name))
    Path(name).unlink()
