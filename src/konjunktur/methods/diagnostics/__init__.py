"""Describe a panel. These see its whole history, so no forecast may use them."""
