"""The local server that relays verdicts. It keeps nothing and fetches nothing."""
