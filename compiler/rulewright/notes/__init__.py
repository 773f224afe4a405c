"""Two typed books -> changes."""
