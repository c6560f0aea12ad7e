"""Running one node in its own process, over ZeroMQ."""
