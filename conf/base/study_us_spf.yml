# US unemployment against the Survey of Professional Forecasters. A model with `train_until` follows
# Cook and Hall (2017): it is trained once on 1963-1996. The others have an expanding window.
us_spf:
  horizon: 14
  data:
    file: &fred_md download:us/2026-06-MD.csv
    value_column: UNRATE
    fred: UNRATE
    upper_limit: 100
  # A lag of 0 means that the month's value is out with the unemployment rate, or before it.
  covariates:
    GDP: {file: shipped:GDPC1.csv, fred: GDPC1, transform: log_difference}
    inflation: {file: *fred_md, value_column: CPIAUCSL, fred: CPIAUCSL, transform: year_on_year}
    loans: {file: *fred_md, value_column: BUSLOANS, fred: BUSLOANS, transform: log_difference}
    money: {file: *fred_md, value_column: M2SL, fred: M2SL, transform: log_difference}
    housing_starts: {file: *fred_md, value_column: HOUST, fred: HOUST, transform: log_difference}
    claims:
      {file: *fred_md, value_column: CLAIMSx, fred: ICSA, transform: log_difference, release_lag: 0}
    payrolls:
      {file: *fred_md, value_column: PAYEMS, fred: PAYEMS, transform: log_difference, release_lag: 0}
    fed_funds:
      {file: *fred_md, value_column: FEDFUNDS, fred: FEDFUNDS, transform: difference, release_lag: 0}
    yield_spread: {file: *fred_md, value_column: T10YFFM, fred: T10YFFM, release_lag: 0}
  spf:
    file: download:us/UNEMP_extended.csv
    windows:
      1997-2014: [1997-01, 2014-12]
      2015-2019: [2015-01, 2019-12]
      2021-2022: [2021-01, 2022-12]
  backtest: {start: 1984-12, score_from: 1995-01, unfinished: true}
  models:
    naive:
    pooled: {refit_every: 6}
    pooled_log: {refit_every: 6, transform: log}
    pooled_univariate: {refit_every: 6, covariates: false}
    var: {lags: 6, refit_every: 12}
    var_long: {lags: 12, refit_every: 12}
    var_univariate: {lags: 6, refit_every: 12, covariates: false}
    mlp: &net {refit_every: 36, validation: last, validation_months: 60, weight_decay: 0.01, seeds: 3}
    mlp_univariate: {<<: *net, covariates: false}
    lstm: *net
    lstm_univariate: {<<: *net, covariates: false}
    pooled_fixed: &fixed {train_from: 1963-01, train_until: 1996-12, refit_every: 36}
    var_fixed: *fixed
    var_univariate_fixed: {<<: *fixed, covariates: false}
    mlp_fixed: &fixed_net {<<: *fixed, validation: every_tenth, weight_decay: 0.02, epochs: 6, seeds: 3}
    mlp_univariate_fixed: {<<: *fixed_net, covariates: false}
    lstm_fixed: *fixed_net
    lstm_univariate_fixed: {<<: *fixed_net, covariates: false}
  ensemble:
    members: [pooled, pooled_log, var, var_long, mlp, lstm]
  report:
    title: US unemployment rate, against the professionals
    subject: Unemployment
    unit: "%"
    credits:
      - "Data: FRED-MD (McCracken and Ng, Federal Reserve Bank of St. Louis) and the Bureau of Economic Analysis."
      - "Survey of Professional Forecasters: Federal Reserve Bank of Philadelphia, for research and education."
      - "The models read today's revised data, and the panellists did not."
