"""The NEO-K-Means iteration, and the geometries that it runs in."""
