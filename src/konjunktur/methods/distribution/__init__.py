"""How far outcomes may lie from the ensemble's forecasts."""
