"""The nodes that write and read recordings."""
