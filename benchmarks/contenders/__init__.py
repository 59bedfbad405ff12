"""EdgeVeil and its peers, each behind the same small process interface."""
