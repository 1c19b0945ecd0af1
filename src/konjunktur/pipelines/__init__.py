"""The eight stages. Each has its wiring in `pipeline.py`, and tables in and out in `nodes.py`."""

STAGES = (
    "ingestion",
    "eda",
    "clustering",
    "training",
    "reconciliation",
    "ensemble",
    "evaluation",
    "reporting",
)
