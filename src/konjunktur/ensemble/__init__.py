"""Combine models by their past errors, and put intervals around the result."""
