"""OWNER (Genest et al., 2024): a mention detector, a masked encoder and k-means, with no LLM."""

from graphs.discovery import (
    DiscoveryMethod,
    DiscoveryState,
    consolidator,
    detected_mentions,
    detector,
    mask_clusterer,
)
from graphs.method import chain

METHOD = DiscoveryMethod(
    chain(DiscoveryState, detector, detected_mentions, mask_clusterer, consolidator),
    defaults={"pool": 5000},
    asks_llm=False,
)
