"""`edge-review`: a page for going through a scan. See docs/review.md."""
