"""Notes, measures and the form graph, with one reader a format."""
