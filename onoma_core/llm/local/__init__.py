"""The in-process backend, on transformers."""
