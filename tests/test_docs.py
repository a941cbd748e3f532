"""The manual's examples work, its commands parse, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import typer

import kibitz
from kibitz.cli.main import app

ROOT = Path(__file__).resolve().parent.parent
PAGES = {
    page: page.read_text("utf-8")
    for page in [ROOT / "README.md", ROOT / "llms.txt", *ROOT.glob("docs/*.md")]
}
BLOCK = re.compile(r"(?:<!-- (run|(?:run|file|add): [^>]+) -->\n+)?```(\w*)\n(.*?)```", re.DOTALL)
BLOCKS = {page.stem: BLOCK.findall(text) for page, text in sorted(PAGES.items())}
PROGRAM = typer.main.get_command(app)

EXAMPLES = {
    f"{page}-{number}": code
    for page, blocks in BLOCKS.items()
    for number, (mark, language, code) in enumerate(blocks)
    if language == "python" and not mark
}


def commands_in(code):
    lines = code.replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("kibitz ")]


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_works(name, python):
    Path("example.py").write_text(EXAMPLES[name], "utf-8")
    if "def outcome" in EXAMPLES[name] or "def play(self, ask" in EXAMPLES[name]:
        assert kibitz.check("example.py").findings == []
    else:
        done = python("import runpy; runpy.run_path('example.py', run_name='__main__')")
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", [page for page in BLOCKS if any(b[0] for b in BLOCKS[page])])
def test_a_walk_through_works(page, cli, python):
    """In order, blocks marked `file: NAME` are saved, `add: NAME` appended, and `run` run.

    With `run: FLAGS`, a command that would take minutes gets those flags too.

    A block of commands may exit with 1 only if the `text` block after it shows an error.
    """
    blocks = BLOCKS[page]
    for (mark, language, code), after in zip(blocks, [*blocks[1:], ("", "", "")], strict=True):
        how, _, name = mark.partition(": ")
        if how in ("file", "add"):
            with Path(name).open("a" if how == "add" else "w", encoding="utf-8") as file:
                file.write(code)
        elif mark and language == "python":
            done = python(code)
            assert done.returncode == 0, done.stderr
        elif mark:
            runs = [cli(*words, *name.split()) for words in commands_in(code)]
            shown = after[2] if after[1] == "text" else ""
            for done in runs:
                assert done.returncode <= ("error: " in shown), done.stdout + done.stderr
            for finding in re.findall(r"^(?:error|warning): [^,\n]+", shown, re.MULTILINE):
                assert any(finding in done.stdout for done in runs)


@pytest.mark.parametrize("page", BLOCKS)
def test_every_command_has_the_flags_that_a_page_gives_it(page):
    for _, language, code in BLOCKS[page]:
        for words in commands_in(code) if language in ("sh", "text") else ():
            command = PROGRAM
            while hasattr(command, "commands") and not words[0].startswith("-"):
                command = command.commands[words.pop(0)]
            flags = {flag for each in command.params for flag in each.opts + each.secondary_opts}
            assert {word for word in words if word.startswith("--")} <= flags | {"--help"}


def anchors_of(text):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", PAGES[page])):
        target = (page.parent / name).resolve() if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(PAGES[target]), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[ROOT / "README.md"]
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
