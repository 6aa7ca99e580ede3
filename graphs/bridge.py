"""The LLM and the detector find mentions, and clustering merges the LLM's free-form types."""

from graphs.discovery import (
    DiscoveryMethod,
    DiscoveryState,
    consolidator,
    describer,
    detector,
    one_turn_elicitor,
    owner_bridge,
    sure_mentions,
)
from graphs.method import chain

METHOD = DiscoveryMethod(
    chain(DiscoveryState, one_turn_elicitor, detector, sure_mentions, owner_bridge, consolidator, describer)
)
