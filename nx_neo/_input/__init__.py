"""Every check of a caller's data."""
