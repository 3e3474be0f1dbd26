"""Every check of a caller's data. Compiled code trusts whatever has passed here.

Read in this order. A compiled module is named in brackets after the file that drives it.

1. `arguments` checks k, alpha, beta and other single values, and `seed` makes the random generator.
   `options` checks the options of the graph calls, and `memory` refuses what cannot fit.
2. `graphs` (`_convert`) reads any graph. A matrix goes through `matrices` and `symmetry`
   (`_symmetry`), and a DataFrame through `frames` first. `node_order` sorts the nodes, and
   `adjacency` reads only the edges at a few of them.
3. `communities` reads a list of sets of nodes, or a warm start.
4. `vectors` reads rows, kernels and weights, and `rows` the other arguments of `neo_kmeans`.
5. `features` reads node features, and `tags` one attribute. Both use `tables` for DataFrames and
   `values` to tell what a single value is.
6. `pictures`, `levels` and `sequences` check the arguments of drawings, and of covers over time.
"""
