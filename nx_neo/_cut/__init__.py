"""Low cuts in a graph: the multilevel start, the search and its guards."""
