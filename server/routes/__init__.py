"""The HTTP API and the status page. See docs/server.md."""
