"""The types that all layers share, threads and warnings. No algorithm."""
