"""OWNER with the packed, several-view encoder, and still no LLM."""

from graphs.discovery import (
    DiscoveryMethod,
    DiscoveryState,
    consolidator,
    detected_mentions,
    detector,
    owner_bridge,
)
from graphs.method import chain

METHOD = DiscoveryMethod(
    chain(DiscoveryState, detector, detected_mentions, owner_bridge, consolidator),
    defaults={"pool": 5000},
    asks_llm=False,
)
