"""Make forecasts of all nodes add up."""

from konjunktur.methods.reconciliation.stage import hierarchies, reconcile

__all__ = ["hierarchies", "reconcile"]
