"""Models as files: what they say about themselves, their graphs, and the default one."""
