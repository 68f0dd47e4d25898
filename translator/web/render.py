"""HTML from templates. Every value is escaped, so users' text stays text."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from translator.languages import is_right_to_left, language_name

STATIC = Path(__file__).parent / "static"


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def notice(message: str, kind: str = "", way_out: object = None) -> str:
    return render("translate/notice.html", message=message, kind=kind, way_out=way_out)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("translator.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "language_name": language_name,
        "direction": lambda tag: "rtl" if is_right_to_left(tag) else "ltr",
        "with_code": _with_code,
    }
    return environment


def _with_code(message: str) -> Markup:
    """Messages put commands in backticks."""
    parts = enumerate(message.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if index % 2 else part for index, part in parts)
