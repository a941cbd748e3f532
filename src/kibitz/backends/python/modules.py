"""Finds a user's class or function from `file.py`, `file.py:Name` or `module:Name`."""

import contextlib
import hashlib
import importlib
import importlib.util
import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from kibitz.game.errors import InputError, suggest
from kibitz.game.tracebacks import explain, place

_SPEC = re.compile(r"(?P<home>.+?)(?::(?P<name>[^\W\d]\w*))?")

_loaded: dict[Path, tuple[bytes, ModuleType]] = {}


def names_code(spec: str) -> bool:
    """Whether the text points at a user's code, and is no bare name."""
    return bool(re.fullmatch(r"(?i)[^=]+\.py(:\w+)?|[\w.]+:[^\W\d]\w*", spec))


def find(spec: str, base: type | None = None) -> Any:
    """What `spec` names. With a file alone, that is the file's one subclass of `base`."""
    parts = _SPEC.fullmatch(spec)
    assert parts
    home, name = parts["home"], parts["name"]
    with failing_as(f"Cannot load {home}."):
        module = _load(home)
    if name is None:
        return _only_subclass(module, home, base)
    if not hasattr(module, name):
        own = [
            n for n, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__
        ]
        raise InputError(f"{home} has nothing called '{name}'. {suggest(name, own)}")
    found = getattr(module, name)
    if base and not issubclass(found if inspect.isclass(found) else type(found), base):
        raise InputError(f"{name} in {home} must be a subclass of kibitz.{base.__name__}.")
    return found


@contextlib.contextmanager
def failing_as(problem: str, advice: str = "") -> Iterator[None]:
    """Turn an error from the user's code in the block into an `InputError` that says where."""
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{problem} {explain(error)}{advice}") from error


def _load(home: str) -> ModuleType:
    """The module that a file's path or a module's name stands for."""
    try:
        if home.lower().endswith(".py"):
            return _run_file(Path(home).expanduser())
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
        return importlib.import_module(home)
    except SyntaxError as error:
        where = place(error.filename or home, error.lineno or 1)
        line = f"\n    {error.text.strip()}" if error.text else ""
        raise InputError(f"{where}: syntax error: {error.msg}{line}") from error


def _run_file(given: Path) -> ModuleType:
    """Run a file as a module that can import its neighbours, unless it has run and not changed."""
    path = given.resolve()
    if not path.is_file():
        nearby = [str(given.with_name(file.name)) for file in path.parent.glob("*.py")]
        hint = suggest(str(given), nearby) if nearby else "Check the name and the folder."
        raise InputError(f"There is no file {given}. {hint}")
    source = path.read_bytes()
    if path in _loaded and _loaded[path][0] == source:
        return _loaded[path][1]
    name = _module_name(path)
    if name in sys.modules and path not in _loaded:  # a neighbour has already imported it
        return sys.modules[name]
    _loaded[path] = source, run_as_module(name, path, source, {})
    return _loaded[path][1]


def run_as_module(name: str, path: Path, source: str | bytes, names: dict[str, Any]) -> ModuleType:
    """Run a file's source as the module of this name, whose globals start as `names`."""
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    vars(module).update(names)
    try:
        # Compiled here, because a cached .pyc can miss an edit made within the same second.
        exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _module_name(path: Path) -> str:
    """The name that `import` would give the file, unless another module has it."""
    root, name = path.parent, path.stem
    while (root / "__init__.py").exists() and root.name.isidentifier():
        root, name = root.parent, f"{root.name}.{name}"
    sys.path += [str(folder) for folder in {root: 0, path.parent: 0} if str(folder) not in sys.path]
    with contextlib.suppress(ImportError, ValueError):
        found = importlib.util.find_spec(name)
        if found and found.origin and Path(found.origin).resolve() == path:
            return name
    return "game_" + hashlib.sha256(bytes(path)).hexdigest()[:12]


def _only_subclass(module: ModuleType, home: str, base: type | None) -> type:
    if base is None:
        raise InputError(f"Name a function in {home}, as in {home}:my_function.")
    classes = [
        value
        for value in dict.fromkeys(filter(inspect.isclass, vars(module).values()))
        if issubclass(value, base) and value.__module__ == module.__name__
    ]
    classes = [each for each in classes if not inspect.isabstract(each)] or classes
    if not classes:
        raise InputError(f"{home} defines no subclass of kibitz.{base.__name__}.")
    if len(classes) > 1:
        names = ", ".join(each.__name__ for each in classes)
        raise InputError(f"{home} defines {names}. Pick one, as in {home}:{classes[-1].__name__}.")
    return classes[0]
