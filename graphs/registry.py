"""The methods by name. A module is imported only when its method runs, as LangGraph is slow to load."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from onoma_core.errors import InputError

DEFAULT_METHOD = "cascade"
METHODS = {
    "cascade": "graphs.cascade",
    "cmas": "graphs.cmas",
    "vanilla": "graphs.vanilla",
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
    if name not in among:
        raise InputError(f"Unknown method {name!r}. Choose one of {', '.join(among)}.")
    return import_module(among[name]).METHOD
