"""The stages between a panel and its forecasts, as functions that need no Kedro."""
