r"""Windows paths as people paste them into TOML, where a backslash starts an escape.

`"C:\Users"` is no valid TOML, and `"C:\tools\new"` is valid but holds a tab and a new line.
"""

import re

_PATH_START = r"(?:\u202a?[A-Za-z]:|\.{1,2}|~|%\w+%|\\)\\"
_TOKEN = re.compile(
    rf"""\#.* | '''[\s\S]*?''' | \"\"\"[\s\S]*?\"\"\" | '[^'\n]*'
    | ""(?P<quoted>[^\s",\]\#][^"\n]*)"(?P<rest>[^"\n]*)"
    | "(?P<whole>{_PATH_START}[^"\n]*)"(?=[ \t]*(?:[,\]\#]|$))
    | "(?P<plain>(?:[^"\\\n]|\\.)*)"
    """,
    re.VERBOSE | re.MULTILINE,
)
_ESCAPE = re.compile(
    r"""\\(?:(?P<kept>["\\]|u[0-9a-fA-F]{4}|U00[0-9a-fA-F]{6})|(?P<control>[btnfr]))?"""
)
_LIKE_A_PATH = re.compile(
    rf"""(?:^|[\s="']){_PATH_START} | ^[\w.][\w.*\\/-]+$ | ^[\w.*\\/ -]+\.\w{{1,5}}(?:$|\ -)""",
    re.VERBOSE,
)


def with_paths_escaped(text: str) -> str:
    """The TOML text, with each pasted path written as TOML wants it. Its lines stay in place."""
    return _TOKEN.sub(_rewritten, text)


def _rewritten(token: re.Match[str]) -> str:
    if token["quoted"]:  # Explorer's "Copy as path" brings quotes of its own
        path = f'"{token["quoted"]}"{token["rest"]}'
        return '"{}"'.format(path.replace("\\", "\\\\").replace('"', '\\"'))
    inside = token["whole"] or token["plain"]
    if not (inside and _is_pasted(inside)):
        return token[0]
    return '"{}"'.format(re.sub(r'\\(?!")', r"\\\\", inside))


def _is_pasted(inside: str) -> bool:
    kinds = {escape.lastgroup for escape in _ESCAPE.finditer(inside)}
    return None in kinds or ("control" in kinds and bool(_LIKE_A_PATH.search(inside)))
