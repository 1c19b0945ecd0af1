# The candidates for `de_kreise`, on origins whose outcomes all precede its first scored origin.
before_the_scored_origins:
  data: {file: "download:de/main_data.csv", regions: kreise, level: kreis, total: Germany}
  backtest: {start: 2012-12, score_from: 2013-12, score_until: 2017-09}
  clusterings:
    land: {method: column, column: land}
    pca: {method: pca, k: 4}
    comovement: {method: comovement}
  models:
    seasonal_step:
    pooled:
    pooled_log: {transform: log}
    pooled_level: {transform: level}
    boosting: {refit_every: 12}
    sarima:
    sarima_log: {transform: log}
    sarima_grid: {transform: log}
    auto_arima: {transform: log}
    var_land: {clustering: land}
    var_pca: {clustering: pca}
    var_comovement: {clustering: comovement}
    mlp: {seeds: 3}
    rnn:
    lstm:
    gru:
    ann: {clustering: pca}
  reconcile:
    sarima_log: {methods: [BU, WLSV, MinT]}
  ensemble:
    compare: [threshold, max_entropy, least_squares, inverse_mse, equal]
