"""Judgement and scenarios: what is assumed, and the forecasts that follow."""
