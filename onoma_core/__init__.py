"""Documents, labels, grounding, file formats, LLM access and run folders."""
