"""Vector data: the way in, the start and the estimates."""
