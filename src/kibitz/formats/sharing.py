"""Takes the paths of the author's computer out of what is meant for sharing.

A path keeps only what means something elsewhere: its place in the current folder or in an installed
package, or else its file name. Paths of every system are found, since a run may come from another.
"""

import os
import re
from pathlib import Path
from typing import Any

_LONGEST = 1000
_NO_NAME = "..."

_START = re.compile(
    r"""(?: (?<![\w./\\~)\]}]) | (?<=\\[nt]) )
    (?: file://(?:/(?=[A-Za-z]:))? | sqlite:/// | \\+\?\\+ )?
    (?P<root> [A-Za-z]:(?:\\+/?|/) | ~\w*(?:\\+/?|/) | \\{2,}(?=\w\w) | \\?/ | (?<!:)// )
    (?![\s/\\])""",
    re.VERBOSE,
)
_END = re.compile(
    r"""["<>|*?\n\r\t`] | \\*['"](?!\w) | &(?:quot|[lg]t|\#x?\d+);(?!\w)""", re.VERBOSE
)
_ESCAPE = re.compile(r"(?<!\\)\\(?![\\/ ]|u[0-9a-f]{4}|x[0-9a-f]{2})")
"""Where a lone backslash is no separator, it starts something such as a new line."""
_FILE = re.compile(r"[^\s:]*\.[A-Za-z]\w{0,7}\b")
_PLAIN_FOLDER = re.compile(r"[^\s:=]*[^\s:=,;(\[]")
_SPACED_FOLDER = re.compile(r"(?!.*\.[a-z]{2,5}\W*\s)[^\s:=;]+( [^\s:=;]+){1,4}(?<![,(\[])")
_TOPS = re.compile(r"(?i)home|users|root|tmp|var|private|mnt|media|volumes|opt|usr|srv|workspaces?")
_OVER_HOMES = re.compile(r"(?i)home|users|media")
_OVER_PACKAGES = re.compile(r"(site|dist)-packages|node_modules")


def shareable(data: Any) -> Any:
    """A text, or JSON data, with no absolute path in it."""
    if isinstance(data, str):
        return _shared_text(data) if "/" in data or "\\" in data else data
    if isinstance(data, list | tuple):
        return [shareable(item) for item in data]
    if not isinstance(data, dict):
        return data
    shared: dict[Any, Any] = {}
    for key, value in data.items():
        name, twins = shareable(key), 1
        while name != key and (name in shared or name in data):  # one file name in two folders
            name = f"{shareable(key)} ({(twins := twins + 1)})"
        shared[name] = shareable(value)
    return shared


def _shared_text(text: str) -> str:
    pieces, done, at = [], 0, 0
    while start := _START.search(text, at):
        at = start.end()
        if (path := _Candidate(start)).is_path():
            kept, length = path.shortened()
            pieces += [text[done : start.start()], kept]
            done = at = start.end() + length
    return "".join([*pieces, text[done:]])


class _Candidate:
    """Text that starts as a path does, split into its `root`, its `folders` and the `rest`.

    The rest starts at the file's name. It is kept, so its end need not be known. `length` counts
    the characters of the folders and their separators.
    """

    def __init__(self, start: re.Match[str]) -> None:
        text, root = start.string, start["root"]
        tail = text[start.end() : start.end() + _LONGEST]
        backslashed = root.endswith("\\")
        ends = [_END] if backslashed and not root.endswith(":\\\\") else [_END, _ESCAPE]
        own = [str(Path.home()), str(Path.cwd())]  # these may hold any sign, as in "Chris' games"
        known = max(len(each) - len(root) if (root + tail).startswith(each) else 0 for each in own)
        found = (each.search(tail, known) for each in ends)
        end = min((each.start() for each in found if each), default=len(tail))
        before = text[start.start() - 1 : start.start()]
        quoted = before in ("'", '"') and tail[end:].lstrip("\\").startswith(before)
        separator = r"(\\+/?|/+)" if backslashed or root[1:2] == ":" else r"(\\?/+)"
        if backslashed and len(ends) == 2:
            separator = r"(\\{2,}|/+)"
        parts, folders = re.split(separator, tail[:end]), list[str]()
        for part in parts[:-1:2]:
            if not _is_folder(root, folders, part, quoted):
                break
            folders.append(part)
        self.length = sum(map(len, parts[: 2 * len(folders)]))
        self.root, self.folders, self.quoted = root, folders, quoted
        self.rest = tail[self.length : end]

    def is_path(self) -> bool:
        """Whether it is more than a text such as /roll or /move/left."""
        named = bool(_FILE.match(self.rest.replace(" ", "") if self.quoted else self.rest))
        if self.root.startswith("~"):
            return bool(re.match(r"\.?\w", "".join([*self.folders, self.rest])))
        if self.root.startswith("\\\\"):
            return len(self.folders) > 1 or (named and bool(self.folders))
        if re.match(r"\w:\\|[C-H]:/", self.root):
            return named or bool(re.search(r"\w\w", "".join(self.folders[:1]) or self.rest[:2]))
        if not self.folders:
            return named and (self.root[1:2] == ":" or _exists(self.root, [self._name()]))
        known = _TOPS.fullmatch(self.folders[0]) and self.root != "//"
        return bool(named or known or _exists(self.root, [*self.folders, self._name()][:2]))

    def shortened(self) -> tuple[str, int]:
        """The text to put in, and how many characters after the root it replaces."""
        if not self._name():
            return _NO_NAME, self.length
        home = Path.home()
        at_home = _under(self.root, [*self.folders, home.name], home) == []
        if at_home and self.rest.startswith(home.name):
            return _NO_NAME, self.length + len(home.name)
        if self.folders and _OVER_HOMES.fullmatch(self.folders[-1]) and not _FILE.match(self.rest):
            return _NO_NAME, self.length + len(self.rest if self.quoted else self._name())
        return "".join(f"{folder}/" for folder in self._kept_folders()), self.length

    def _kept_folders(self) -> list[str]:
        for index in reversed(range(len(self.folders))):
            if _OVER_PACKAGES.fullmatch(self.folders[index]):
                return self.folders[index + 1 :]
        here = Path.cwd()
        above_home = here in Path.home().parents or here == here.parent
        return [] if above_home else _under(self.root, self.folders, here) or []

    def _name(self) -> str:
        return re.split(r"[\s,:;)\]]", self.rest)[0]


def _is_folder(root: str, above: list[str], part: str, quoted: bool) -> bool:
    """Whether a path goes on through this part, or has ended in it, as in "x.csv is bad and/or"."""
    if _PLAIN_FOLDER.fullmatch(part) or _exists(root, [*above, part]):
        return True
    if not above and root.endswith("/") and root[1:2] != ":" and not root.startswith("~"):
        return False
    if quoted and not re.search(r"[:=]|\s$", part):
        return True
    # On this computer the disk has answered, unless the folder has gone since.
    first_word = [*above, part.partition(" ")[0]]
    return bool(_SPACED_FOLDER.fullmatch(part)) and not _exists(root, first_word)


def _local(root: str, parts: list[str]) -> Path | None:
    """The path, if it has this system's form. One on the network is never looked up."""
    if re.fullmatch(r"\w:.+" if os.name == "nt" else r"\\?/", root):
        return Path(f"{root[:-1].rstrip(chr(92))}/", *parts)
    return None


def _exists(root: str, parts: list[str]) -> bool:
    path = _local(root, parts)
    return bool(path and all(parts) and os.path.lexists(path))


def _under(root: str, parts: list[str], folder: Path) -> list[str] | None:
    path = _local(root, parts)
    inside = path and path.is_relative_to(folder) and ".." not in parts
    return list(path.relative_to(folder).parts) if path and inside else None
