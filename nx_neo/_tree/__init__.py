"""One tree over the finest communities, from which every scale is read."""
