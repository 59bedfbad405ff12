"""Real browsers, sites, commands and odd files, which the tests and the benchmarks share."""
