"""Kedro's project settings."""

import os
import warnings
from pathlib import Path

import yaml
from kedro.framework.project import configure_logging

from konjunktur.project.config import ConfigLoader
from konjunktur.project.context import StudyContext
from konjunktur.project.hooks import Closing, Guard
from konjunktur.project.session import StudySession
from konjunktur.runtime.locations import CONF, HOME, project_folder
from konjunktur.runtime.processes import collect_seldom

# Kedro's own use of omegaconf and pydantic, its second name for --pipelines, and its advice against
# datasets that are named after their study and not their stage: none is for users to act on.
for message in (
    r".*register_new_resolver",
    r"Accessing the 'model_fields' attribute",
    r"Option '--pipeline' is deprecated",
    r"One or more dataset names contain '\.'",
):
    warnings.filterwarnings("ignore", message)

# Kedro looks for this file in the current folder alone.
if "KEDRO_LOGGING_CONFIG" not in os.environ and not Path("conf/logging.yml").exists():
    configure_logging(yaml.safe_load((CONF / "logging.yml").read_bytes()))

collect_seldom()

CONF_SOURCE = str(CONF)
CONFIG_LOADER_CLASS = ConfigLoader
CONFIG_LOADER_ARGS = {
    "base_env": "base",
    "default_run_env": "local",
    "config_patterns": {"parameters": ["study*", "parameters*"]},
    "merge_strategy": {"parameters": "soft"},
}
CONTEXT_CLASS = StudyContext
SESSION_CLASS = StudySession
HOOKS = (Closing(), Guard())
# kedro-viz records a run for its Workflow tab in the nearest Kedro project, which must be this one.
DISABLE_HOOKS_FOR_PLUGINS = ["kedro-telemetry"] + ["kedro-viz"] * (project_folder() != HOME)
