"""The templates, and the scripts and styles that they name."""

import functools
import importlib.util
import re
from pathlib import Path
from typing import Any

import jinja2

from kibitz.web.panels import counted

STYLES = ["style.css", "viewer.css"]
SCRIPTS = ["drawing.js", "viewer.js", "play.js", "charts.js", "page.js"]


@functools.cache
def assets() -> dict[str, Path]:
    """Every script and style, by name. Plotly's is in its package, which is slow to import."""
    plotly = importlib.util.find_spec("plotly")
    assert plotly and plotly.origin
    own = {name: Path(__file__).with_name("static") / name for name in (*STYLES, *SCRIPTS)}
    return {"plotly.js": Path(plotly.origin).with_name("package_data") / "plotly.min.js"} | own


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
    stamp = sum(int(path.stat().st_mtime) + path.stat().st_size for path in assets().values())
    templates.globals |= {"report": None, "stamp": stamp, "styles": STYLES, "scripts": SCRIPTS}
    return templates


def render(template: str, **context: Any) -> bytes:
    """A page. In a report, `report` holds all that the dashboard's pages would fetch."""
    return _templates().get_template(template).render(context).encode(errors="replace")


def compile_templates() -> None:
    """Do now what would slow the first request."""
    for name in _templates().list_templates():
        _templates().get_template(name)
