"""Clustering of vectors and kernels: what `neo_kmeans` needs around the papers' iteration.

Read the files in the order in which a call uses them:

1. `space` turns the caller's rows into a geometry, and a clustering back into a result.
2. `survey` finds k, a start and the stray rows. It calls `modes`, which partitions the graph from
   `neighbours` (`_neighbours`) and unites the parts that `valleys` cannot tell apart. `outliers`
   says what is far.
3. `estimates` reads alpha and beta off a short run of k-means.
4. `search` runs NEO-K-Means from the best of several starts from `seeding`, and `copies` keeps its
   clusters apart.
5. `relaxing` runs LRSDP.

`sample` holds the small operations on rows that the others share.
"""
