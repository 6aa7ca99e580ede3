"""ChatIE (Wei et al., 2023) with no label set: the types present, then the mentions of each."""

from graphs.discovery import (
    DiscoveryMethod,
    DiscoveryState,
    consolidator,
    raw_type_grouper,
    type_by_type_elicitor,
)
from graphs.method import chain

METHOD = DiscoveryMethod(
    chain(DiscoveryState, type_by_type_elicitor, raw_type_grouper, consolidator), clusters=False
)
