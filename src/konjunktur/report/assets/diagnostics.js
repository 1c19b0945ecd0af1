function describeTests(tests) {
  const p = (value) => (value === null ? "not defined" : value <= 0.01 ? "at most 0.01" : value.toFixed(2));
  const steps = [`no ${frequency} difference`, `one ${frequency} difference`, `two ${frequency} differences`];
  return (
    `Trend strength ${tests.trend_strength.toFixed(2)} and seasonal strength ` +
    `${tests.seasonal_strength.toFixed(2)}, each from 0 to 1. ` +
    `ADF test of a unit root: p is ${p(tests.adf_p)}. ` +
    `KPSS test of stationarity: p is ${tests.kpss_p >= 0.1 ? "at least 0.10" : p(tests.kpss_p)}. ` +
    `The tests suggest ${steps[tests.differences]} and ` +
    `${tests.seasonal_differences ? "one" : "no"} seasonal difference.`
  );
}

function stacked(titles, xaxis) {
  const layout = { ...data.layout, showlegend: false, xaxis: { ...xaxis, anchor: `y${titles.length}` } };
  titles.forEach((text, i) => {
    const domain = [1 - (i + 0.9) / titles.length, 1 - i / titles.length];
    layout[`yaxis${i ? i + 1 : ""}`] = { ...data.layout.yaxis, title: { text }, domain };
  });
  return layout;
}

function showDiagnostics(node) {
  const found = data.diagnostics[node];
  byId("diagnosed").textContent = data.name[node];
  byId("diagnostic-charts").style.display = found ? "" : "none";
  byId("tests").textContent = found
    ? describeTests(found.tests)
    : "Not drawn: the series is too short, or the panel too large to carry every series' diagnostics.";
  if (!found) return;

  const x = range(data.lastObserved[node] + 1 - found.trend.length, data.lastObserved[node] + 1).map(periodDate);
  const unit = data.layout.yaxis.title.text === "Per cent" ? [" (%)", " (points)"] : ["", ""];
  const parts = { trend: `Trend${unit[0]}`, seasonal: `Season${unit[1]}`, remainder: `Rest${unit[1]}` };
  const line = { color: ACCENT, width: 1.5 };
  draw(
    "decomposition",
    Object.entries(parts).map(([key, name], i) => ({ x, y: found[key], name, line, mode: "lines", yaxis: `y${i + 1}` })),
    stacked(Object.values(parts), data.layout.xaxis),
  );

  const kinds = { acf_of_changes: "ACF", pacf_of_changes: "PACF" };
  const lags = range(1, found.acf_of_changes.length + 1);
  const layout = stacked(Object.values(kinds), { title: { text: `Lag in ${periodUnit}s` }, automargin: true, dtick: periodsAYear / 4 });
  const chance = 1.96 / Math.sqrt(found.length);
  layout.shapes = ["y", "y2"].map((yref) => ({
    type: "rect", xref: "paper", x0: 0, x1: 1, yref, y0: -chance, y1: chance,
    fillcolor: "#e6e9ed", line: { width: 0 }, layer: "below",
  }));
  const bars = Object.entries(kinds).map(([key, name], i) => ({
    type: "bar", x: lags, y: found[key], name, marker: { color: ACCENT }, yaxis: `y${i + 1}`,
  }));
  draw("correlations", bars, layout);
}
