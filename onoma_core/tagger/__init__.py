"""The one token tagger: mention detector and distilled student alike."""

from onoma_core.tagger.tagging import TokenTagger

__all__ = ["TokenTagger"]
