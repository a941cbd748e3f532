import re
from pathlib import Path

import pytest

import kibitz

EXAMPLES = {
    f"{page.stem}-{number}": code
    for page in sorted((Path(__file__).parent.parent / "docs").glob("*.md"))
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_in_the_manual_works(name, python):
    Path("example.py").write_text(EXAMPLES[name])
    if "def outcome" in EXAMPLES[name] or "def play(self, ask" in EXAMPLES[name]:
        assert kibitz.check("example.py").findings == []
    else:
        done = python("import runpy; runpy.run_path('example.py', run_name='__main__')")
        assert done.returncode == 0, done.stderr


def test_every_public_name_loads():
    assert all(getattr(kibitz, name) is not None for name in kibitz.__all__)
