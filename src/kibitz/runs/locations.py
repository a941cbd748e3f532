"""From a --db argument to a database's address, with its password kept apart."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias
from urllib.parse import unquote

import sqlalchemy as sql

from kibitz.game.errors import InputError

Db: TypeAlias = str | os.PathLike[str] | None

DEFAULT_PATH = Path(".kibitz", "kibitz.db")

_FORM = "--db takes an SQLite file, or postgresql://USER:PASSWORD@HOST:PORT/DATABASE."
_SERVER = re.compile(r"(?is)postgres(?:ql)?(?:\+psycopg2?)?://(.*)")
_LOGIN = re.compile(r"(?s)([^:/?]*)(?::(.*))?@([^@]*)")  # a password may hold any character
_SECRET = re.compile(r"(?i)(?<=[?&])((?:ssl)?password)=([^&]*)&?")

_secrets: dict[str, dict[str, str]] = {}
"""By label, so that a report, which holds only that, can open its database again."""


@dataclass(frozen=True)
class Location:
    """Where a database is."""

    label: str
    """For people. Like `url`, it holds no password."""
    url: sql.URL
    path: Path | None = None
    """None for PostgreSQL."""
    secrets: dict[str, str] = field(default_factory=dict, repr=False)


def locate(db: Db) -> Location:
    """The location that a user named. No error repeats their text, which may hold a password."""
    text = os.fspath(db or DEFAULT_PATH).removeprefix("sqlite:///")
    if server := _SERVER.fullmatch(text.strip()):
        return _on_server(server[1])
    if re.search(r"(?i)://|^postgres(ql)?:|\bpassword=|^\w\w+:.+@", text):
        raise InputError(_FORM)
    path = Path(text).expanduser()
    path = path / DEFAULT_PATH.name if path.is_dir() else path
    return Location(str(path), sql.URL.create("sqlite", database=str(path.resolve())), path)


def _on_server(rest: str) -> Location:
    secrets = {name.lower(): unquote(value) for name, value in _SECRET.findall(rest)}
    rest, user = _SECRET.sub("", rest).rstrip("?&"), ""
    if login := _LOGIN.fullmatch(rest):
        user, password, rest = login.groups()
        secrets |= {"password": unquote(password)} if password else {}
    try:
        url = sql.make_url(f"postgresql://{rest}").set(username=unquote(user) or None)
    except (ValueError, sql.exc.ArgumentError):
        raise InputError(_FORM) from None
    label = url.render_as_string()
    _secrets[label] = secrets or _secrets.get(label, {})
    return Location(label, url.set(drivername="postgresql+psycopg"), None, _secrets[label])
