# Each entry serves every study. All but the raw inputs and the published files are versioned.

# Inputs, as the study's settings name them

"{study}.raw":
  type: konjunktur.project.boundaries.RawDataset
  metadata: {kedro-viz: {layer: raw}}

"{study}.raw_references":
  type: konjunktur.project.boundaries.RawDataset
  metadata: {kedro-viz: {layer: raw}}

"{study}.raw_judgement":
  type: konjunktur.project.boundaries.RawDataset
  metadata: {kedro-viz: {layer: raw}}

# The earlier editions, which lie with the published files

"{study}.archive":
  type: konjunktur.project.boundaries.ArchiveDataset
  metadata: {kedro-viz: {layer: raw}}

# Ingestion

"{study}.panel":
  type: konjunktur.project.datasets.PanelDataset
  filepath: data/03_primary/{study}/panel
  versioned: true
  metadata: {kedro-viz: {layer: ingested}}

"{study}.ingestion":
  type: konjunktur.project.datasets.TablesDataset
  filepath: data/03_primary/{study}/ingestion
  versioned: true
  metadata: {kedro-viz: {layer: ingested}}

"{study}.schedule":
  type: konjunktur.project.datasets.ScheduleDataset
  filepath: data/03_primary/{study}/schedule.parquet
  versioned: true
  metadata: {kedro-viz: {layer: ingested}}

"{study}.shapes":
  type: konjunktur.project.datasets.TablesDataset
  filepath: data/03_primary/{study}/shapes
  versioned: true
  metadata: {kedro-viz: {layer: ingested}}

"{study}.outside":
  type: konjunktur.project.datasets.TableDataset
  filepath: data/03_primary/{study}/outside.parquet
  versioned: true
  metadata: {kedro-viz: {layer: ingested}}

"{study}.survey":
  type: konjunktur.project.datasets.TableDataset
  filepath: data/03_primary/{study}/survey.parquet
  versioned: true
  metadata: {kedro-viz: {layer: ingested}}

# EDA and clustering

"{study}.eda_{table}":
  type: konjunktur.project.datasets.TableDataset
  filepath: data/04_feature/{study}/{table}.parquet
  versioned: true
  metadata: {kedro-viz: {layer: described}}

"{study}.history":
  type: konjunktur.project.datasets.TableDataset
  filepath: data/04_feature/{study}/history.parquet
  versioned: true
  metadata: {kedro-viz: {layer: described}}

"{study}.structure":
  type: konjunktur.project.datasets.TablesDataset
  filepath: data/04_feature/{study}/structure
  versioned: true
  metadata: {kedro-viz: {layer: described}}

"{study}.clusters_{clustering}":
  type: konjunktur.project.datasets.TablesDataset
  filepath: data/04_feature/{study}/clusters/{clustering}
  versioned: true
  metadata: {kedro-viz: {layer: described}}

# Training and reconciliation

"{study}.fits_{model}":
  type: konjunktur.project.datasets.TablesDataset
  filepath: data/06_models/{study}/{model}
  versioned: true
  metadata: {kedro-viz: {layer: models}}

"{study}.predictions_{model}":
  type: konjunktur.project.datasets.ForecastsDataset
  filepath: data/07_model_output/{study}/predictions/{model}.parquet
  versioned: true
  metadata: {kedro-viz: {layer: models}}

"{study}.parents_{model}":
  type: konjunktur.project.datasets.ForecastsDataset
  filepath: data/07_model_output/{study}/parents/{model}.parquet
  versioned: true
  metadata: {kedro-viz: {layer: models}}

"{study}.reconciled_{model}":
  type: konjunktur.project.datasets.ForecastsDataset
  filepath: data/07_model_output/{study}/reconciled/{model}.parquet
  versioned: true
  metadata: {kedro-viz: {layer: models}}

# Ensemble

"{study}.averages":
  type: konjunktur.project.datasets.ForecastsDataset
  filepath: data/07_model_output/{study}/averages.parquet
  versioned: true
  metadata: {kedro-viz: {layer: ensemble}}

"{study}.ensembles":
  type: konjunktur.project.datasets.ForecastsDataset
  filepath: data/07_model_output/{study}/ensembles.parquet
  versioned: true
  metadata: {kedro-viz: {layer: ensemble}}

"{study}.weights":
  type: konjunktur.project.datasets.TableDataset
  filepath: data/07_model_output/{study}/weights.parquet
  versioned: true
  metadata: {kedro-viz: {layer: ensemble}}

"{study}.intervals":
  type: konjunktur.project.datasets.ForecastsDataset
  filepath: data/07_model_output/{study}/intervals.parquet
  versioned: true
  metadata: {kedro-viz: {layer: ensemble}}

"{study}.chances":
  type: konjunktur.project.datasets.ForecastsDataset
  filepath: data/07_model_output/{study}/chances.parquet
  versioned: true
  metadata: {kedro-viz: {layer: ensemble}}

"{study}.years":
  type: konjunktur.project.datasets.TableDataset
  filepath: data/07_model_output/{study}/years.parquet
  versioned: true
  metadata: {kedro-viz: {layer: ensemble}}

"{study}.distribution":
  type: konjunktur.project.datasets.TablesDataset
  filepath: data/07_model_output/{study}/distribution
  versioned: true
  metadata: {kedro-viz: {layer: ensemble}}

"{study}.periods":
  type: konjunktur.project.datasets.TableDataset
  filepath: data/07_model_output/{study}/periods.parquet
  versioned: true
  metadata: {kedro-viz: {layer: ensemble}}

"{study}.forecasts":
  type: konjunktur.project.datasets.TableDataset
  filepath: data/07_model_output/{study}/forecasts.parquet
  versioned: true
  metadata: {kedro-viz: {layer: ensemble}}

"{study}.assumptions":
  type: konjunktur.project.datasets.TableDataset
  filepath: data/07_model_output/{study}/assumptions.parquet
  versioned: true
  metadata: {kedro-viz: {layer: ensemble}}

"{study}.scenarios":
  type: konjunktur.project.datasets.TableDataset
  filepath: data/07_model_output/{study}/scenarios.parquet
  versioned: true
  metadata: {kedro-viz: {layer: ensemble}}

"{study}.judgement":
  type: konjunktur.project.datasets.TablesDataset
  filepath: data/07_model_output/{study}/judgement
  versioned: true
  metadata: {kedro-viz: {layer: ensemble}}

# Evaluation

"{study}.backtest":
  type: konjunktur.project.datasets.BacktestDataset
  filepath: data/07_model_output/{study}/backtest.parquet
  versioned: true
  metadata: {kedro-viz: {layer: evaluation}}

"{study}.calibration":
  type: konjunktur.project.datasets.TablesDataset
  filepath: data/07_model_output/{study}/calibration
  versioned: true
  metadata: {kedro-viz: {layer: evaluation}}

"{study}.leaderboard":
  type: konjunktur.project.datasets.TableDataset
  filepath: data/07_model_output/{study}/leaderboard.parquet
  versioned: true
  metadata: {kedro-viz: {layer: evaluation}}

"{study}.significance":
  type: konjunktur.project.datasets.TableDataset
  filepath: data/07_model_output/{study}/significance.parquet
  versioned: true
  metadata: {kedro-viz: {layer: evaluation}}

"{study}.covariate_gains":
  type: konjunktur.project.datasets.TableDataset
  filepath: data/07_model_output/{study}/covariate_gains.parquet
  versioned: true
  metadata: {kedro-viz: {layer: evaluation}}

"{study}.spf_comparison":
  type: konjunktur.project.datasets.TableDataset
  filepath: data/07_model_output/{study}/spf_comparison.parquet
  versioned: true
  metadata: {kedro-viz: {layer: evaluation}}

"{study}.outside_comparison":
  type: konjunktur.project.datasets.TableDataset
  filepath: data/07_model_output/{study}/outside_comparison.parquet
  versioned: true
  metadata: {kedro-viz: {layer: evaluation}}

"{study}.errors":
  type: konjunktur.project.datasets.TablesDataset
  filepath: data/07_model_output/{study}/errors
  versioned: true
  metadata: {kedro-viz: {layer: evaluation}}

# Reporting

"{study}.review":
  type: konjunktur.project.datasets.TablesDataset
  filepath: data/07_model_output/{study}/review
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"{study}.report":
  type: konjunktur.project.datasets.FileDataset
  filepath: data/07_model_output/{study}/report.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"{study}.workbook":
  type: konjunktur.project.datasets.FileDataset
  filepath: data/07_model_output/{study}/forecasts.xlsx
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"{study}.manifest":
  type: konjunktur.project.datasets.ManifestDataset
  filepath: data/07_model_output/{study}/manifest.json
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"{study}.charts_{chart}":
  type: konjunktur.project.datasets.ChartDataset
  filepath: data/07_model_output/{study}/charts/{chart}.json
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"{study}.published":
  type: konjunktur.project.boundaries.PublishedDataset
  filepath: data/08_reporting/{study}
  metadata: {kedro-viz: {layer: reporting}}
