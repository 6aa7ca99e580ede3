"""Onoma inside other libraries' pipelines."""
