"""Fills in the templates. Users' text is only ever a value, never a template."""

from functools import cache
from importlib.resources import files
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=PackageLoader("prompts"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def one_line(text: str) -> str:
    return " ".join(text.split())


_TEMPLATES.filters["one_line"] = one_line


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.jinja").render(**values).strip()


@cache
def examples(name: str) -> Any:
    """The invented examples in a YAML file beside the templates."""
    return yaml.safe_load(files("prompts").joinpath("templates", f"{name}.yaml").read_text(encoding="utf-8"))
