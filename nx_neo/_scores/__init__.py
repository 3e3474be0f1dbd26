"""The computations behind `quality` and `comparison`, on SciPy matrices.

Read in this order. A compiled module is named in brackets after the file that drives it.

1. `links` (`_links`) adds up the edges inside and out of each community, which gives cuts,
   conductance and modularity. `signs` separates positive edges from negative ones for it.
2. `partners` finds each community's best match in another cover. `agreement` (`_pairs`) compares
   two covers, and `lineage` follows communities through a sequence of them.
3. `significance` gives each community a p-value, from the null model in `rewiring`.
4. `leaders` picks the members that name a community, and `enrichment` tests its attributes.
"""
