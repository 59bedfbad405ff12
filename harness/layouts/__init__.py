"""Photos laid out in bars, screenshots and collages, with the box where each one lies."""
