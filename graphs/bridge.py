"""The LLM and the detector find mentions, and clustering merges the LLM's free-form types."""

from graphs.discovery import (
    DiscoveryMethod,
    DiscoveryState,
    consolidator,
    describer,
    detector,
    mention_filter,
    one_turn_elicitor,
    owner_bridge,
)
from graphs.method import chain

METHOD = DiscoveryMethod(
    chain(DiscoveryState, one_turn_elicitor, detector, mention_filter, owner_bridge, consolidator, describer)
)
