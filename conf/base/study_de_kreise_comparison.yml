# Every family, clustering, reconciler and ensemble, refitted at every third origin.
de_kreise_comparison:
  horizon: 3
  data:
    file: download:de/main_data.csv
    regions: kreise
    level: kreis
    total: Germany
    upper_limit: 100
  map: {file: download:de/vg2500_krs.shp, key: ARS}
  backtest: {start: 2015-12, score_from: 2017-12, every: 3}
  clusterings:
    land: {method: column, column: land}
    pca: {method: pca, k: 4}
    tsne: {method: tsne, k: 4}
    kmodes: {method: kmodes, k: 4}
    kprototypes: {method: kprototypes, k: 4}
    comovement: {method: comovement}
  models:
    naive:
    seasonal_step:
    sarima: {transform: log}
    sarima_grid: {transform: log, refit_every: 3}
    auto_arima: {transform: log, refit_every: 3}
    prophet:
    var_land: {clustering: land}
    var_pca: {clustering: pca}
    var_tsne: {clustering: tsne}
    var_kmodes: {clustering: kmodes}
    var_kprototypes: {clustering: kprototypes}
    var_comovement: {clustering: comovement}
    mlp: &refitted {refit_every: 3}
    rnn: *refitted
    lstm: *refitted
    gru: *refitted
    ann: {clustering: pca, refit_every: 3}
    pooled:
    boosting: *refitted
  reconcile:
    sarima: &every_reconciler
      methods: [BU, AHP, PHA, FP, OLS, WLSS, WLSV, MinT]
      clusterings: [pca]
    auto_arima: *every_reconciler
    prophet: *every_reconciler
  ensemble:
    compare: [threshold, max_entropy, least_squares, inverse_mse, equal]
  report:
    title: "Unemployment rate in Germany's Kreise: all methods compared"
    unit: "%"
    groups: [land, east_west, urban_rural, eligible_area]
    credits:
      - "Rates: © Statistik der Bundesagentur für Arbeit, via DSSGxUK/bmwi. The forecasts are own calculations."
      - "Structural features: via DSSGxUK/bmwi, in part infas 360."
      - "Boundaries: © GeoBasis-DE / BKG 2021."
