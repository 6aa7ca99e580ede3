"""OWNER's mention encoder, clustering and naming of types."""
