"""The one token tagger: mention detector and distilled student alike."""

from onoma_core.tagger.tagging import DEFAULT_DETECTOR, TokenTagger
from onoma_core.tagger.training import DEFAULT_BASE_MODEL, UNTYPED_LABEL, train_tagger

__all__ = ["DEFAULT_BASE_MODEL", "DEFAULT_DETECTOR", "UNTYPED_LABEL", "TokenTagger", "train_tagger"]
