"""Copies of flagged photos and videos, with what was flagged blurred beyond recognition."""

from edge.redact.copies import Redactor

__all__ = ["Redactor"]
