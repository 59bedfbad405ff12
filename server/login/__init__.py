"""`edge-serve --at-login`: the user's own service, on each system."""

from server.login.switching import switch_off, switch_on

__all__ = ["switch_off", "switch_on"]
