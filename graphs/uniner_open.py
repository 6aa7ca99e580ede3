"""UniNER's prompt (Zhou et al., 2024) with no label set: every mention and its type, in one turn."""

from graphs.discovery import (
    DiscoveryMethod,
    DiscoveryState,
    consolidator,
    one_turn_elicitor,
    raw_type_grouper,
)
from graphs.method import chain

METHOD = DiscoveryMethod(
    chain(DiscoveryState, one_turn_elicitor, raw_type_grouper, consolidator), clusters=False
)
