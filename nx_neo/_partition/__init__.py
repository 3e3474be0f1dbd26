"""Partitions of a graph, from which the tree, the model and the cut all start.

Read in this order. A compiled module is named in brackets after the file that drives it.

1. `local_moving` (`_local_moving`) is the one mover of nodes. It raises the `gains` (`_score`).
2. `louvain` is Louvain's method. `parts` uses it to find the small parts at the tips of the tree.
3. `spectral` finds groups that are too faint for local moves, and tells whether there are any.
4. `multilevel` finds the k communities from which the papers' method starts. Its phases are in
   `levels` (`_merging`), and `giants` says when a community is too large. `bottlenecks` lifts the
   guards for a graph that has exactly k clear parts.
"""
