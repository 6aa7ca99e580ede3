"""LLM backends, and the gateway and cache that every call goes through."""
