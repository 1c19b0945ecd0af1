# The main job. With `--env live` it fetches the months since the pinned file.
de_kreise:
  horizon: 3
  data:
    file: download:de/main_data.csv
    bundesagentur: https://statistik.arbeitsagentur.de
    regions: kreise
    level: kreis
    total: Germany
    upper_limit: 100
  covariates:
    # The survey comes out at the end of its own month, as the Kreise's figures do.
    employment_expectations:
      file: download:eu/main_indicators_nace2.xlsx
      sheet: MONTHLY
      value_column: DE.EEI
      transform: difference
      release_lag: 0
    summer_holidays: {file: "calendar:de_summer_holidays", known_ahead: true}
  map: {file: download:de/vg2500_krs.shp, key: ARS}
  backtest: {start: 2014-12, score_from: 2017-12}
  clusterings:
    land: {method: column, column: land}
    pca: {method: pca, k: 4}
  models:
    naive:
    seasonal_step:
    pooled:
    pooled_log: {transform: log}
    pooled_level: {transform: level}
    sarima: {transform: log}
    var: {clustering: pca}
    mlp: {seeds: 3}
  reconcile:
    sarima: {methods: [BU, MinT]}
  ensemble:
    # The choice follows docs/comparison.md, on origins before the scored ones.
    members: [pooled, pooled_log, pooled_level, sarima, mlp]
    compare: [equal]
  report:
    title: Unemployment rate in Germany's Kreise
    unit: "%"
    groups: [land, east_west, urban_rural, eligible_area]
    credits:
      - "Rates: © Statistik der Bundesagentur für Arbeit, via DSSGxUK/bmwi. The forecasts are own calculations."
      - "Structural features: via DSSGxUK/bmwi, in part infas 360."
      - "Employment Expectations Indicator: European Commission, DG ECFIN. Its history is one late vintage, back-cast in 2020, which flatters the backtest."
      - "Boundaries: © GeoBasis-DE / BKG 2021."
