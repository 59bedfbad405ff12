"""The covert score, after Lang and Ling, _Classifying Covert Photographs_."""
