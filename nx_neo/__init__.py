"""Overlapping communities, and the nodes that belong to none, in networkx graphs."""
