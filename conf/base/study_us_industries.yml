# A small hierarchy through every stage and model family, on shipped data.
us_industries:
  by_default: true
  horizon: 3
  data:
    file: shipped:us_industries.csv
    value_column: rate
    series: shipped:us_industries_series.csv
    level: industry
    total: All industries
    upper_limit: 100
  covariates:
    fed_funds: {file: shipped:FEDFUNDS.csv, fred: FEDFUNDS, transform: difference, release_lag: 0}
    GDP: {file: shipped:GDPC1.csv, fred: GDPC1, transform: log_difference}
  backtest: {start: 2005-12, origins: 24}
  clusterings:
    history: {method: pca}
  models:
    naive:
    seasonal_step:
    sarima:
    sarima_grid:
    auto_arima:
    prophet: {refit_every: 3, grid_series: 4}
    var: {clustering: history, lags: aic, max_lags: 4}
    mlp:
    mlp_without_covariates: {covariates: false}
    rnn:
    lstm:
    gru:
    ann: {clustering: history}
    pooled:
    pooled_level: {transform: level}
    cycle:
    boosting: {refit_every: 12}
  reconcile:
    sarima: {methods: [BU, AHP, PHA, FP, OLS, WLSS, WLSV, MinT]}
  ensemble:
    compare: [threshold, max_entropy, least_squares, inverse_mse, equal]
  report:
    title: US unemployment rate by industry
    subject: Unemployment
    unit: "%"
    credits:
      - "Data: US Bureau of Labor Statistics, Bureau of Economic Analysis and Federal Reserve Board."
