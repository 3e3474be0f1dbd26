"""The stages of a call on a graph, from checked input to the record of its result."""
