"""Partitions of a graph, from which the tree, the model and the cut all start.

`louvain.py` is Louvain's method, with its moves in `_local_moving.pyx`. `parts.py` uses it to find
the small parts that become the tips of the tree. `spectral.py` finds groups that are too faint for
either, and tells whether there are any.
"""
