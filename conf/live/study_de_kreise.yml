de_kreise:
  covariates:
    # Eurostat's table of the same indicator holds this one series.
    employment_expectations:
      url: https://ec.europa.eu/eurostat/api/dissemination/sdmx/2.1/data/ei_bsee_m_r2/M.BS-EEI-I.SA.INX.DE?format=SDMX-CSV
      sheet: null
      value_column: null
      optional: true
