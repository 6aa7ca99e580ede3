"""Prompt templates, and the reader of each one's answer."""
