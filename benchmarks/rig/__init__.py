"""Real browsers, sites, commands and odd files to measure with. The tests use these too."""
