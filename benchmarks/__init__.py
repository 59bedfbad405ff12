"""Speed and quality, measured on a folder of photos. See docs/benchmarks.md."""
