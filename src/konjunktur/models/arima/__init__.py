"""Seasonal ARIMA with a fixed order, a grid of orders or a stepwise search, on one kernel."""

from konjunktur.models.arima.models import AutoArima, Sarima, SarimaGrid

__all__ = ["AutoArima", "Sarima", "SarimaGrid"]
