"""A user's labelled pictures: listing them, checking them and splitting them."""
