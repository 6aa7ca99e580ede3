"""LangGraph wiring, a module per method."""
