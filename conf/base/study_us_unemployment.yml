# The current US forecast, on shipped data or, with `--env live`, on FRED's.
us_unemployment:
  by_default: true
  horizon: 12
  data: {file: shipped:UNRATE.csv, fred: UNRATE, start: 1960-01, upper_limit: 100}
  covariates:
    GDP: {file: shipped:GDPC1.csv, fred: GDPC1, transform: log_difference}
    inflation: {file: shipped:CPIAUCSL.csv, fred: CPIAUCSL, transform: year_on_year}
    fed_funds: {file: shipped:FEDFUNDS.csv, fred: FEDFUNDS, transform: difference, release_lag: 0}
  backtest: {start: 1989-12, score_from: 1999-12}
  models:
    naive:
    auto_arima:
    var: {lags: 6, refit_every: 12}
    pooled: {refit_every: 12}
    pooled_univariate: {refit_every: 12, covariates: false}
  report:
    title: US unemployment rate
    subject: Unemployment
    unit: "%"
    credits:
      - "Data: US Bureau of Labor Statistics, Bureau of Economic Analysis and Federal Reserve Board, via FRED."
      - "The backtest uses today's revised data, which forecasters did not have at the time."
