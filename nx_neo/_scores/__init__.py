"""The computations behind `quality` and `comparison`."""
