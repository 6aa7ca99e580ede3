"""Run folders and traces."""
