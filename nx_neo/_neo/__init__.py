"""The NEO-K-Means iteration, and the geometries that it runs in.

Read in this order. A compiled module is named in brackets after the file that drives it.

1. `iteration` is the loop: price all pairs, assign, and fit the means again.
2. `assignment` (`_assignment`) is the papers' two-step assignment, on any source of prices.
3. A geometry fits the means and supplies the prices. `sparse` (`_sparse`) serves graphs and sparse
   kernels, `dense` serves dense kernels, and `euclidean` (`_euclidean`, `_screening`) vectors.
4. `distances` (`_distances`) turns inner products into distances and prices, a block at a time.
5. `kernel` picks the geometry for a caller's kernel matrix.
"""
