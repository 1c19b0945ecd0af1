"""Combine models by their past errors."""
