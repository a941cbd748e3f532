"""`kibitz.new`: a game to start from."""

import os
from pathlib import Path

from kibitz.rules.errors import InputError


def new(file: str | os.PathLike[str] = "my_game.py", *, flat: bool = False) -> Path:
    """Write a small working game, and return its path. It never overwrites a file."""
    path = Path(file).expanduser()
    if path.is_dir():
        path /= "my_game.py"
    elif path.suffix != ".py":
        path = path.with_name(path.name + ".py")
    template = Path(__file__).parent / "templates" / ("flat.py" if flat else "plain.py")
    if path.exists():
        raise InputError(f"{path} already exists. Give another name, as in: kibitz new other.py")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as written:
            written.write(template.read_text(encoding="utf-8"))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    return path
