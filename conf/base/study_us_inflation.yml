# CPI inflation. Models forecast the index, from which the rate is derived, unless they work on
# the derived rate itself.
us_inflation:
  horizon: 12
  data:
    file: &fred_md download:us/2026-06-MD.csv
    value_column: CPIAUCSL
    fred: CPIAUCSL
    derive: year_on_year
    may_be_negative: true
  covariates:
    producer_prices: {file: download:us/PPIACO.csv, fred: PPIACO, transform: year_on_year}
    saving_rate: {file: download:us/PSAVERT.csv, fred: PSAVERT}
    inventories:
      {file: *fred_md, value_column: BUSINVx, fred: BUSINV, transform: log_difference, release_lag: 2}
  backtest: {start: 1994-12, score_from: 2009-12, score_until: 2024-09}
  models:
    naive:
    var_on_rates: {works_on: derived, transform: level, difference: false, lags: aic}
    var: {transform: log, lags: 12}
    var_univariate: {transform: log, lags: 12, covariates: false}
    auto_arima: {transform: log}
    ann: {transform: log, lags: 12}
    ann_univariate: {transform: log, lags: 12, covariates: false}
    pooled: {transform: log}
    pooled_univariate: {transform: log, covariates: false}
  ensemble:
    members: [var_on_rates, var, auto_arima, ann, pooled, pooled_univariate]
    compare: [threshold, max_entropy, least_squares, inverse_mse, equal]
  report:
    title: US consumer price inflation, year on year
    subject: Inflation
    unit: "%"
    credits:
      - "Data: FRED-MD (McCracken and Ng, Federal Reserve Bank of St. Louis), Bureau of Labor Statistics and Bureau of Economic Analysis."
      - "The backtest uses today's revised data, which forecasters did not have at the time."
