# With `--env live`, each source that names a `fred` series is fetched from FRED.
"{study}.raw": &fred
  type: konjunktur.project.boundaries.FredDataset
  client: {timeout: 20, attempts: 4}
  metadata: {kedro-viz: {layer: raw}}

"{study}.raw_references": *fred
