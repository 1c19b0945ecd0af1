# A run reports through its own progress bars and messages. Set `kedro` to INFO to follow each node.
version: 1
disable_existing_loggers: false
handlers:
  console:
    class: logging.StreamHandler
loggers:
  kedro:
    level: WARNING
  # These would repeat an error that the run is about to print.
  kedro.pipeline.node:
    level: CRITICAL
  kedro.runner:
    level: ERROR
  konjunktur.project.runner:
    level: ERROR
  # It remarks on each partial run that its Workflow tab will not show it.
  kedro_viz:
    level: ERROR
root:
  handlers: [console]
