"""The one token tagger: mention detector and distilled student alike."""

from onoma_core.tagger.tagging import DEFAULT_DETECTOR, TokenTagger

__all__ = ["DEFAULT_DETECTOR", "TokenTagger"]
