const SIGNIFICANT = 0.05;

function describeTests([adf, kpss, trend, season]) {
  const p = (found) => (found <= 0.01 ? `≤ ${number(0.01, 2)}` : number(found, 2));
  const facts = { trend: number(trend, 2), season: number(season, 2), adf: p(adf), kpss: kpss >= 0.1 ? `≥ ${number(0.1, 2)}` : p(kpss) };
  const seasonal = season >= data.strongSeason ? say("It is strongly seasonal.") : season > 0 ? say("It is mildly seasonal.") : say("It shows no season.");
  const strengths = say("From 0 to 1, the season's strength is {season} and the trend's {trend}.", facts);
  if (adf === null || kpss === null) return `${seasonal} ${strengths}`;
  const votes = (adf < SIGNIFICANT) + (kpss >= SIGNIFICANT);
  const verdicts = [
    say("It is not stationary: it wanders, with no level to return to."),
    say("The tests disagree on whether it is stationary, that is, returns to a level."),
    say("It is stationary: it returns to a level."),
  ];
  const caveat = say("The p-values are {adf} against a unit root (ADF) and {kpss} against stationarity (KPSS). Both tests are weak on short histories and after a shock.", facts);
  return [seasonal, strengths, verdicts[votes], caveat].join(" ");
}

function stacked(titles, xaxis) {
  const layout = { ...data.layout, showlegend: false, xaxis: { ...xaxis, anchor: `y${titles.length}` } };
  titles.forEach((text, i) => {
    const domain = [1 - (i + 0.9) / titles.length, 1 - i / titles.length];
    layout[`yaxis${i ? i + 1 : ""}`] = { ...data.layout.yaxis, title: { text }, domain };
  });
  return layout;
}

function showDiagnostics({ node }) {
  const found = data.diagnostics[node];
  byId("diagnosed").textContent = data.name[node];
  byId("tests").textContent = found ? describeTests(found.tests) : say("Its history is too short for these tests.");
  byId("diagnostic-charts").hidden = !found?.trend;
  if (!found?.trend) return;

  const periods = range(data.lastObserved[node] + 1 - found.trend.length, data.lastObserved[node] + 1);
  const parts = { trend: say("Trend"), seasonal: say("Season"), remainder: say("Remainder") };
  const lines = Object.entries(parts).map(([key, name], i) => ({ ...line(periods, found[key], name, ACCENT), hoverinfo: "y", yaxis: `y${i + 1}` }));
  draw("decomposition", lines, stacked(Object.values(parts), data.layout.xaxis));

  const kinds = { acf_of_changes: "ACF", pacf_of_changes: "PACF" };
  const lags = range(1, found.acf_of_changes.length + 1);
  const layout = stacked(Object.values(kinds), { title: { text: say("Lag ({months})") }, automargin: true, dtick: 3 / data.periodMonths });
  const noise = 1.96 / Math.sqrt(found.length);
  layout.shapes = ["y", "y2"].map((yref) => ({
    type: "rect", xref: "paper", x0: 0, x1: 1, yref, y0: -noise, y1: noise,
    fillcolor: GRID, line: { width: 0 }, layer: "below",
  }));
  const bars = Object.entries(kinds).map(([key, name], i) => ({
    type: "bar", x: lags, y: found[key], name, marker: { color: ACCENT }, yaxis: `y${i + 1}`,
  }));
  draw("correlations", bars, layout);
}
