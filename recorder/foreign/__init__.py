"""Rebuilding models that other programs saved, from their description and weights alone."""
