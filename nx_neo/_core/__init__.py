"""The types that all layers share, and the tools that every call needs.

These words have one meaning throughout the package:

- A *point* is a node or a row, and a *cluster* is a community.
- A *pair* is one point's membership in one cluster. A cover's `points` and `clusters` are parallel
  arrays, with an item for each pair.
- An *edge end*, or *entry*, is an edge as one of its two nodes sees it.
- A node's *degree* is the weight of its edges, and a set's *volume* is the sum of its degrees. Only
  the model counts edges instead.
- The *backbone* is the graph of the edges that matter, which the tree and the model read.
- A *cover* is a set of pairs, and a *soft* cover also has their probabilities.

Read in this order. A compiled module is named in brackets after the file that drives it.

1. `typing` names the kinds of array.
2. `memberships` (`_memberships`) says which points are in which clusters, and `soft_cover` adds a
   probability to each membership.
3. `graph` (`_graph`, `_links`) is the one graph type, with its subgraphs, contractions and pieces.
4. `budget` turns alpha and beta into counts, and `zero_weight` sets aside the points that carry no
   weight. `fit` is the outcome of a refinement, and `order` sorts the communities of a result.
5. `threads` splits work into blocks, so that a result does not depend on the number of threads.

The rest can be read when needed:

- `backbone` picks the edges that matter, and `noise` finds those of a matrix that are mere noise.
- `eigen` finds eigenvectors, and `community_pairs` measures what two communities share.
- `warnings`, `progress` and `text` speak to the user. `built` and `extras` explain a failed import.
- The `.pxd` files are inline parts of kernels: sums by cluster, scratch memory, prefetching and
  random numbers.
"""
