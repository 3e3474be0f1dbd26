"""Prices, objectives and kernel products for each kind of data."""
