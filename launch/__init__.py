"""Graph files: loading, checking and running them."""
