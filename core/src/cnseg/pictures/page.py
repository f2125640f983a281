"""Self-contained HTML pages. Whatever a template prints is escaped.

A page is a template beside its command that extends `base.html`, is given a `title`, and fills the
block `content`. It may use `parts.table(columns)`, `parts.facts(mapping)`, `parts.settings(config)`
and `parts.figure(figure, caption)`, and the filters `number` and `json`.
"""

import base64
import json
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from cnseg.model import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ASSETS = Path(__file__).with_name("assets")
_IMAGE_TYPES = {"svg": "image/svg+xml", "png": "image/png"}


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def write_page(path: Path, template: str, **context: Any) -> None:
    path.write_text(render(template, **context), encoding="utf-8", errors="backslashreplace")


def image_url(figure: "Figure", format: str = "svg") -> str:
    """A figure as a `data:` URL. Give `rasterized=True` to artists with many points."""
    from cnseg.pictures.style import figure_bytes

    encoded = base64.b64encode(figure_bytes(figure, format, dpi=200)).decode()
    return f"data:{_IMAGE_TYPES[format]};base64,{encoded}"


def embedded_json(value: Any) -> Markup:
    """JSON whose text cannot end a `<script>`. Arrays become lists, and NaN is refused."""
    options: dict[str, Any] = {"separators": (",", ":"), "allow_nan": False}
    return htmlsafe_json_dumps(value, json.dumps, default=lambda array: array.tolist(), **options)


def number(value: Any) -> str:
    """A value as a table shows it: three significant digits, and nothing for a missing one."""
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{int(value):,}"
    if isinstance(value, Real):
        value = float(value) + 0.0
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}" if value else "0"
    return str(value)


def _asset(name: str) -> Markup:
    return Markup((_ASSETS / name).read_text(encoding="utf-8"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader([_ASSETS, _ASSETS.parent.parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, json=embedded_json, image_url=image_url)
    environment.tests["numeric"] = lambda v: isinstance(v, Real) and not isinstance(v, bool)
    environment.globals.update(asset=_asset, version=__version__)
    environment.globals["parts"] = environment.get_template("parts.html").module
    return environment
