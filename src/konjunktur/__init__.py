"""Forecasts of monthly economic panels that add up, with honest intervals."""

__version__ = "0.1.0"
