"""The release's number, which the package's metadata is taken from."""

VERSION = "0.7.0"
