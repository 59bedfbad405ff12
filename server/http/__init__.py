"""Connections, TLS and the limits on requests, on Cheroot."""
