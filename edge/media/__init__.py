"""From bytes to frames and views."""
