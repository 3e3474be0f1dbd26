"""Local moving by modularity, from which both the cut and the model start."""
