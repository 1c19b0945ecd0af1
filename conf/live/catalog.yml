# With `--env live`, a source's `fred` series or `url` takes the place of its file, and the
# Bundesagentur's issues are laid over the data.
"{study}.raw": &live
  type: konjunktur.project.boundaries.LiveDataset
  client: {timeout: 20, attempts: 10, pause: 2}
  pace: 20  # seconds between two issues
  metadata: {kedro-viz: {layer: raw}}

"{study}.raw_references": *live
"{study}.raw_judgement": *live
