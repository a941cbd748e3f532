"""The errors that Kibitz raises on purpose."""

import difflib
from collections.abc import Container, Iterable

STOPPED = "Stopped before the end. The same command with --resume goes on from here."


class InputError(Exception):
    """A file, name or option cannot be used. The message gives the cause and the fix."""


class ContractError(Exception):
    """The rules returned something that the game contract forbids."""

    def __init__(self, method: str, problem: str) -> None:
        super().__init__(f"{method}() {problem}")
        self.method = method


def suggest(name: str, known: Iterable[str]) -> str:
    """The sentence that follows "there is no such name"."""
    names = list(known)
    by_lower = {candidate.lower(): candidate for candidate in names}
    if close := difflib.get_close_matches(name.lower(), by_lower, n=1):
        return f"Did you mean '{by_lower[close[0]]}'?"
    if not names:
        return "There are none."
    return f"Choose from: {', '.join(names[:12])}{', ...' if len(names) > 12 else '.'}"


def require_offered(bot: object, action: object, actions: Container[object]) -> None:
    """Refuse a bot's choice that is none of its actions."""
    if action not in actions:
        raise InputError(f"The bot {type(bot).__name__} chose {action!r}. Return one of `actions`.")


def require_positive(**options: float | None) -> None:
    """Refuse any of these options that is given and is not above zero."""
    for name, value in options.items():
        if value is not None and not 0 < value < float("inf"):
            raise InputError(f"{name.replace('_', '-')} must be above 0, not {value}.")


def require_confidence(confidence: float) -> None:
    """Refuse a confidence that gives no interval."""
    if not 0.5 <= confidence < 1:
        raise InputError(f"confidence must be from 0.5 up to 1, such as 0.95, not {confidence}.")
