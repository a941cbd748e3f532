"""The bundled solitaires. Each name in this module is the game in the rule file of that name."""

from pathlib import Path
from typing import Any

import kibitz


def __getattr__(name: str) -> kibitz.Game[Any, Any]:
    path = Path(__file__).with_name(f"{name}.toml")
    if not path.exists():
        raise AttributeError(name)
    return kibitz.load_game(path)
