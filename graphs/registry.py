"""The methods by name. A module is imported only when its method runs, as LangGraph is slow to load."""

from collections.abc import Mapping
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

from onoma_core.errors import InputError

ENTRY_POINTS = "onoma.methods"

DEFAULT_METHOD = "cascade"
METHODS = {
    "cascade": "graphs.cascade",
    "cmas": "graphs.cmas",
    "vanilla": "graphs.vanilla",
    "chatie": "graphs.chatie",
    "decomposed-qa": "graphs.decomposed_qa",
    "sallm": "graphs.sallm",
    "sillm": "graphs.sillm",
}

DEFAULT_DISCOVERY_METHOD = "bridge"
DISCOVERY_METHODS = {
    "bridge": "graphs.bridge",
    "chatie-open": "graphs.chatie_open",
    "uniner-open": "graphs.uniner_open",
    "owner": "graphs.owner",
    "owner-views": "graphs.owner_views",
}


def load_method(name: str, among: Mapping[str, str]) -> Any:
    """Wherever the extraction methods are a choice, so are those of other packages."""
    if name in among:
        return import_module(among[name]).METHOD
    from importlib.metadata import entry_points

    is_open = METHODS.keys() <= among.keys()
    installed = {point.name: point.value for point in entry_points(group=ENTRY_POINTS)} if is_open else {}
    if name not in installed and not (is_open and ":" in name):
        raise InputError(f"Unknown method {name!r}. Choose one of {', '.join([*among, *installed])}.")
    return _own_method(installed.get(name, name))


def _own_method(address: str) -> Any:
    from graphs.method import Method

    try:
        method = resolve_name(address)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"Cannot load the method {address}: {error}. Install its package, or put its folder on "
            "PYTHONPATH, and name it as module:NAME."
        ) from error
    if not isinstance(method, Method):
        raise InputError(f"{address} is not an onoma.methods.Method. Name one as module:NAME.")
    return method
