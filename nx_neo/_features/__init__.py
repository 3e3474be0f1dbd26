"""Node features: what the edges confirm of them, as a sparse kernel."""
