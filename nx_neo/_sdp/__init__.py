"""The semidefinite relaxation of NEO-K-Means: its solvers and its rounding.

Read in this order. A compiled module is named in brackets after the file that drives it.

1. `problem` (`_product`, `_passes`) states the low-rank relaxation, LRSDP, and rounds a solution.
2. `projected` (`_counts`) is the default solver.
3. `initialise` takes a few of its steps from a clustering. The clustering calls use only this.
4. `instance` is what the public solvers are given, which run to convergence. `low_rank` runs the
   projected solver or the published one in `alm`, and `convex` solves the full relaxation.
"""
