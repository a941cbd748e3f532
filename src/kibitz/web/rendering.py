"""The templates, and the scripts and styles that they name."""

import functools
import importlib.util
import re
from pathlib import Path
from typing import Any

import jinja2

from kibitz.web.panels import counted

STATIC = Path(__file__).with_name("static")
STYLES = ["style.css", "viewer.css"]
SCRIPTS = ["drawing.js", "viewer.js", "charts.js", "page.js"]


@functools.cache
def plotly_file() -> Path:
    """Plotly's script, which its Python package carries. Importing that would be slow."""
    found = importlib.util.find_spec("plotly")
    assert found and found.origin
    return Path(found.origin).with_name("package_data") / "plotly.min.js"


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters["counted"] = counted
    templates.filters["anchor"] = lambda title: re.sub(r"\W+", "-", title.lower())
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters["paired"] = lambda names: [(name, name) for name in names]
    stamp = max(int(path.stat().st_mtime) for path in (plotly_file(), *STATIC.iterdir()))
    templates.globals |= {"report": None, "stamp": stamp, "styles": STYLES, "scripts": SCRIPTS}
    return templates


def render(template: str, **context: Any) -> bytes:
    """A page. In a report, `report` holds all that the dashboard's pages would fetch."""
    return _templates().get_template(template).render(context).encode(errors="replace")


def compile_templates() -> None:
    """Do now what would slow the first request."""
    for name in _templates().list_templates():
        _templates().get_template(name)
