// The rows that a table may have on the one printed page.
const [PRINTED_STEPS, PRINTED_SPANS] = [12, 5];
const last = data.lastPeriod;
const pastPeriods = range(data.firstPeriod, last + 1);
const fromLast = range(last, last + steps.length + 1);
const scenarioColour = (i) => data.palette[(i + 2) % data.palette.length];
const bounds = (columns, coverage, node, step) => between(columns[`lo_${coverage}`][node][step], columns[`hi_${coverage}`][node][step]);

function drawForecast(node) {
  const path = (columns, column, of = node) => [value("latest", of), ...columns[column][of]];
  const both = (of, colour, width) => [
    { ...line(pastPeriods, data.history[of], data.name[of], colour, { width }), legendgroup: `${of}` },
    { ...line(fromLast, path(data.values, "forecast", of), "", colour, { width, dash: "dot" }), legendgroup: `${of}`, showlegend: false },
  ];
  const band = (coverage, name, opacity) => {
    const edges = [...path(data.values, `lo_${coverage}`), ...path(data.values, `hi_${coverage}`).toReversed()];
    const outline = line([...fromLast, ...fromLast.toReversed()], edges, name, ACCENT, { width: 0 });
    return { ...outline, fill: "toself", fillcolor: `rgba(${data.shade}, ${opacity})` };
  };
  // A sum would dwarf its parts.
  const beside = data.sums ? [] : ancestors(node).filter((parent) => members(parent).length > members(node).length);
  const factsOf = (period) => {
    const step = period - last - 1;
    if (step < 0) return [node, ...beside].map((of) => [data.name[of], plain(observed(of, period))]);
    return [
      [say("Forecast"), measure("forecast", node, step)],
      [say("80% interval"), bounds(data.values, 80, node, step)],
      [say("95% interval"), bounds(data.values, 95, node, step)],
      ...data.scenarios.map((each) => [each.name, plain(each.forecast[node][step])]),
      ...beside.map((of) => [data.name[of], measure("forecast", of, step)]),
    ];
  };
  const traces = [
    ...both(node, ACCENT, 2.5),
    ...beside.flatMap((parent, i) => both(parent, i + 1 < beside.length ? data.palette[1 + 4 * i] : "#777777", 1.3)),
    ...data.scenarios.map((each, i) => line(fromLast, path(each, "forecast"), each.name, scenarioColour(i), { width: 2, dash: "dash" })),
    band(80, say("80% interval"), 0.25),
    band(95, say("95% interval"), 0.13),
    tooltips([...pastPeriods, ...fromLast.slice(1)], [...data.history[node], ...data.values.forecast[node]], factsOf),
  ];
  draw("picked-chart", traces, { ...data.layout, ...data.byTooltips });
}

function drawPastForecasts(node) {
  const periods = range(data.past.first, last + 1);
  const outcomes = periods.map((period) => observed(node, period));
  const name = ({ published, step }) => (published ? say("Published, {ahead}", { ahead: data.aheads[step] }) : data.aheads[step]);
  const marks = data.past.lines.map((each) => ({
    ...line(periods, each.values[node], name(each), ""),
    mode: "markers",
    marker: { color: each.step ? ADJUSTED : ACCENT, size: each.published ? 11 : 5, symbol: each.published ? "diamond-open" : "circle" },
  }));
  const factsOf = (period) => [
    [say("Outcome"), plain(observed(node, period))],
    ...data.past.lines.flatMap((each) => {
      const forecast = each.values[node][period - data.past.first];
      return forecast === null ? [] : [[name(each), plain(forecast)]];
    }),
  ];
  draw("past-chart", [line(periods, outcomes, say("Outcome"), SLATE), ...marks, tooltips(periods, outcomes, factsOf)], { ...data.layout, ...data.byTooltips });
  const miss = `${measure("past_error", node)} ${data.changeUnit}`.trim();
  byId("past-note").textContent =
    value("past_error", node) === null ? "" : say("In the backtest, the forecasts {ahead} missed by {miss} on average.", { ahead: data.allAhead, miss });
}

function describeRegion({ node, step }) {
  byId("picked").textContent = data.name[node];
  byId("picked-kind").textContent = description(node);
  const facts = {
    last: periodName(last),
    then: stepName(step),
    latest: withUnit(value("latest", node)),
    start: withUnit(data.adjustedLast[node]),
    end: withUnit(value("adjusted", node, step)),
    chance: measure("p_rise", node, step),
  };
  byId("picked-note").textContent = [
    data.lastObserved[node] < last ? say("{last} is estimated at {latest}.", facts) : say("{last} was {latest}.", facts),
    say("Seasonally adjusted, the forecast goes from {start} in {last} to {end} in {then}.", facts),
    say("The chance of a rise by then is {chance}.", facts),
  ].join(" ");
}

function fillRegionTables({ node, view }) {
  let isCut = false;
  // In print, the first so many in the order of `wanted`.
  function fitting(count, rows, wanted = rows) {
    const kept = view ? [...new Set(wanted)].slice(0, count) : rows;
    isCut ||= kept.length < rows.length;
    return rows.filter((row) => kept.includes(row));
  }
  const month = capitalised(say("{month}"));
  const counts = (columns, cell) => (columns.count ? [cell(columns.count[node])] : []);
  fillTable(
    "picked-table",
    [month, say("Forecast"), say("80% interval"), say("95% interval"), say("Chance of a rise"), ...counts(data.values, () => say("Persons"))],
    fitting(PRINTED_STEPS, steps).map((step) => [
      stepName(step), measure("forecast", node, step), bounds(data.values, 80, node, step), bounds(data.values, 95, node, step),
      measure("p_rise", node, step), ...counts(data.values, (row) => whole(row[step])),
    ]),
  );

  const { averages, scenarios, changes } = data;
  const spans = range(0, averages.names.length).filter((span) => averages.forecast[node][span] !== null);
  const years = spans.filter((span) => !averages.names[span].includes("Q"));
  fillTable(
    "picked-averages",
    [say("Average of"), say("Forecast"), say("80% interval"), say("On the year"), ...counts(averages, () => say("Persons"))],
    fitting(PRINTED_SPANS, spans, [...years, ...spans]).map((span) => [
      averages.names[span], plain(averages.forecast[node][span]), bounds(averages, 80, node, span),
      signed(averages.change_on_year[node][span]), ...counts(averages, (row) => whole(row[span])),
    ]),
  );

  const sideBySide = [
    ...steps.map((step) => [stepName(step), measure("forecast", node, step), ...scenarios.map((each) => plain(each.forecast[node][step]))]),
    ...spans.map((span) => [averages.names[span], ...[averages.forecast, ...scenarios.map((each) => each.averages)].map((all) => plain(all[node][span]))]),
  ];
  const telling = [...years.slice(0, 2).map((span) => steps.length + spans.indexOf(span)), ...scenarios.map(({ step }) => step), ...steps];
  const compared = scenarios.length ? fitting(PRINTED_SPANS, sideBySide, telling.map((at) => sideBySide[at])) : [];
  fillTable("picked-scenarios", [say("When"), say("Forecast"), ...scenarios.map(({ name }) => name)], compared);
  byId("cut").hidden = !isCut;

  fillTable(
    "picked-changes",
    [month, say("Before"), say("Now"), say("Revised data"), say("New data"), say("The rest")],
    steps.filter((step) => changes && changes.previous[node][step] !== null).map((step) => [
      stepName(step), plain(changes.previous[node][step]), measure("forecast", node, step),
      ...["from_revisions", "from_new_data", "from_other"].map((part) => signed(changes[part][node][step])),
    ]),
  );
}

function startRegion() {
  byId("picked").tabIndex = -1;
  byId("print").onclick = () => print();
  byId("sheet").onclick = () => {
    go({ view: readState().view ? "" : "print" });
    byId("region").scrollIntoView({ block: "end" });
  };
  views.push(({ view }) => {
    document.body.classList.toggle("sheet", view === "print");
    byId("sheet").textContent = view ? say("Back to the report") : say("Print view");
  });
  onChangeOf(["node", "step"], describeRegion);
  onChangeOf(["node", "view"], (state) => {
    fillRegionTables(state);
    drawForecast(state.node);
    drawPastForecasts(state.node);
  });
  onChangeOf(["view"], () => document.querySelectorAll(".js-plotly-plot").forEach((chart) => chart.offsetParent && Plotly.relayout(chart, { autosize: true })));
}
