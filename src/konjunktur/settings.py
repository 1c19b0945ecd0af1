"""Kedro's project settings."""

import atexit
import gc
import warnings

from konjunktur.project.context import StudyContext
from konjunktur.project.hooks import Closing, Guard, Inputs
from konjunktur.runtime.locations import CONF

# Kedro's own use of omegaconf and pydantic, its second name for --pipelines, and joblib's guess
# that a worker which imports torch has a leak: none of these is for users to act on.
for message in (
    r".*register_new_resolver",
    r"Accessing the 'model_fields' attribute",
    r"Option '--pipeline' is deprecated",
    r"A worker stopped while some jobs were given",
    r".*tasks which were still being processed by the workers have been cancelled",
):
    warnings.filterwarnings("ignore", message)

# A monthly update mostly imports libraries, and the collector would keep rescanning them.
gc.set_threshold(100_000)
atexit.register(gc.freeze)

CONF_SOURCE = str(CONF)
CONFIG_LOADER_ARGS = {
    "base_env": "base",
    "default_run_env": "local",
    "config_patterns": {"parameters": ["study*", "parameters*"]},
    "merge_strategy": {"parameters": "soft"},
}
CONTEXT_CLASS = StudyContext
HOOKS = (Closing(), Guard(), Inputs())
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")
