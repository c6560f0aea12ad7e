"""Running a graph, one process to a node."""
