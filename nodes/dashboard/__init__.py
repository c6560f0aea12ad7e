"""The cockpit in the browser: its node, its web server, and its page in `static/`."""
