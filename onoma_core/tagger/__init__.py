"""The token tagger."""
