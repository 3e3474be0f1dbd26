"""Graphs: the way in, the start, the search and the estimates."""
