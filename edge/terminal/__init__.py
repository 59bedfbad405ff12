"""What all the commands share."""
