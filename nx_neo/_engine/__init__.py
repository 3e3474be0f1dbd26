"""The NEO-K-Means iteration, for any geometry."""
