"""Still and animated pictures, read as a viewer would show them."""
