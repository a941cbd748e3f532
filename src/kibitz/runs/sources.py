"""Games, bots and the like on their way to a worker, whether given as text or as objects.

A pickle travels only down the pipe to a worker. It is never stored, since opening one runs code.
"""

import base64
import dataclasses
import inspect
import io
import marshal
import os
import pickle
import sys
from collections.abc import Iterable
from importlib.machinery import PathFinder
from types import CodeType
from typing import Any, TypeAlias

from kibitz.game.data import Model
from kibitz.game.errors import InputError


class Pickled(Model, frozen=True, tag=True):
    """An object or a class of the user's."""

    pickle: str


Source: TypeAlias = str | Pickled


def source_of(thing: Any, contents: Iterable[Any] = ()) -> Source:
    """Text as it is, and anything else pickled. `contents` are objects that lie deep inside it."""
    if isinstance(thing, str | os.PathLike):
        return str(os.fspath(thing))
    import cloudpickle

    parts = [
        thing,
        *contents,
        *(getattr(thing, "__dict__", {}).values() if not inspect.isclass(thing) else ()),
    ]
    homes = {getattr(part, "__module__", None) for part in parts}
    private = [sys.modules[name] for name in homes if name in sys.modules and not _importable(name)]
    for module in private:
        cloudpickle.register_pickle_by_value(module)
    try:
        return Pickled(base64.b64encode(_pickled(thing)).decode())
    except Exception as error:
        raise InputError(
            f"Cannot send {name_of(thing)} to a worker process ({error}). "
            "Put it in a file of its own and pass 'file.py:Class'."
        ) from error
    finally:
        for module in private:
            cloudpickle.unregister_pickle_by_value(module)


def _pickled(thing: Any) -> bytes:
    """cloudpickle blanks the file names in code, which tracebacks and the rules' digest need."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, part: Any) -> Any:
            if isinstance(part, CodeType):
                return marshal.loads, (marshal.dumps(part),)
            return super().reducer_override(part)

    Pickler(data := io.BytesIO()).dump(thing)
    return data.getvalue()


def unpickled(source: Source) -> Any:
    """The text or object that `source_of` was given."""
    return source if isinstance(source, str) else pickle.loads(base64.b64decode(source.pickle))


def name_of(thing: Any) -> str:
    """What to call it in a report."""
    if isinstance(thing, str | os.PathLike):
        return str(os.fspath(thing))
    if inspect.isclass(thing):
        return thing.__name__
    if "__str__" in vars(type(thing)):
        return str(thing)
    fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
    values = {field.name: (getattr(thing, field.name), field.default) for field in fields}
    options = [
        f"{name}={value}"
        for name, (value, default) in values.items()
        if isinstance(value, int | float | str) and value != default
    ]
    return f"{type(thing).__name__}({', '.join(options)})" if options else type(thing).__name__


def _importable(name: str) -> bool:
    """Whether a fresh process would find this very module. A test runner's often are not."""
    top = name.partition(".")[0]
    if top in ("kibitz", *sys.stdlib_module_names):
        return True
    found = PathFinder.find_spec(top)
    origin = getattr(sys.modules.get(top), "__file__", None)
    return found is not None and found.origin == origin
