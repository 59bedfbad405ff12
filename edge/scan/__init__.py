"""Going through an archive of any size: listing it, resuming, and sharing it out on Ray."""
