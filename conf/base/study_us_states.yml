# The states, the census divisions and regions, and the nation, with six recessions to learn from.
us_states:
  horizon: 12
  data:
    file: download:us/ststdnsadata.xlsx
    value_column: Rate
    weights: {value_column: Civilian labor force}
    counts: {value_column: Unemployment}
    series: shipped:us_states_series.csv
    accept: ["28"]  # Mississippi's jump in September 2005 is Hurricane Katrina.
    parents: [division, region]
    level: state
    total: United States
    upper_limit: 100
  backtest: {start: 2002-12, score_from: 2005-12}
  clusterings:
    comovement: {method: comovement}
  models:
    naive:
    seasonal_step:
    pooled:
    pooled_level: {transform: level}
    pooled_log: {transform: log}
    sarima:
    cycle:
    var: {clustering: comovement}
  report:
    title: Unemployment rate in the US states
    unit: "%"
    credits:
      - "Data: US Bureau of Labor Statistics, not seasonally adjusted. Divisions and regions: US Census Bureau."
      - "The backtest uses revised data, which forecasters did not have at the time."
