"""The methods by name. A module is imported only when its method runs, as LangGraph is slow to load."""

from importlib import import_module
from typing import TYPE_CHECKING

from onoma_core.errors import InputError

if TYPE_CHECKING:
    from graphs.method import Method

DEFAULT_METHOD = "cmas"
METHODS = {
    "cmas": "graphs.cmas",
    "vanilla": "graphs.vanilla",
}


def load_method(name: str) -> "Method":
    if name not in METHODS:
        raise InputError(f"Unknown method {name!r}. Choose one of {', '.join(METHODS)}.")
    return import_module(METHODS[name]).METHOD
