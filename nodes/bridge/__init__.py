"""The link to a simulator, in the Udacity protocol."""
