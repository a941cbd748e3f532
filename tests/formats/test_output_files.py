"""The guard on every file that a command writes."""

import pytest

from kibitz.formats.output_files import OutputFile
from kibitz.game.errors import InputError


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path / "cache"))
    (tmp_path / "out").mkdir()
    return tmp_path / "out" / "figures.csv"


def test_a_command_replaces_its_own_output_even_when_moved_or_with_other_line_ends(path):
    OutputFile(path, "export").write([b"a\n", b"b\n"])
    moved = path.rename(path.with_name("moved.csv"))
    moved.write_bytes(b"a\r\nb\r\n")
    OutputFile(moved, "export").write([b"c\n"])
    assert [(file.name, file.read_bytes()) for file in path.parent.iterdir()] == [
        ("moved.csv", b"c\n")
    ]


def test_another_commands_output_is_left_alone(path):
    OutputFile(path, "export").write([b"a\n"])
    with pytest.raises(InputError, match=r"figures\.csv exists, and `kibitz report` did not"):
        OutputFile(path, "report")


def test_an_edit_makes_a_file_the_users_whatever_it_looks_like(path):
    OutputFile(path, "export").write([b"a\n"])
    path.write_bytes(b"a\nmy note\n")
    with pytest.raises(InputError, match="has been changed since"):
        OutputFile(path, "export", lambda _: True)


def test_output_from_another_computer_is_known_by_its_form(path):
    path.write_bytes(b"pack\n")
    OutputFile(path, "pack", lambda file: file.read_bytes() == b"pack\n").write([b"new\n"])
    assert path.read_bytes() == b"new\n"


def test_a_file_that_appears_during_the_work_is_left_alone(path):
    output = OutputFile(path, "pack")
    path.write_bytes(b"mine\n")
    with pytest.raises(InputError, match="left alone"):
        output.write([b"deals\n"])
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"mine\n"]


def test_a_failure_halfway_keeps_the_last_output(path):
    def parts():
        yield b"half"
        raise KeyboardInterrupt

    OutputFile(path, "export").write([b"whole\n"])
    with pytest.raises(KeyboardInterrupt):
        OutputFile(path, "export").write(parts())
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"whole\n"]


def test_a_folder_or_a_path_through_a_file_is_refused_before_the_work(path):
    path.write_bytes(b"mine\n")
    with pytest.raises(InputError, match="is a folder"):
        OutputFile(path.parent, "pack")
    with pytest.raises(InputError, match="is a file, not a folder"):
        OutputFile(path / "deeper" / "pack.jsonl", "pack")
