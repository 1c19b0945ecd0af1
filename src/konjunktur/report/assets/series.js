const SHOWN_MONTHS = 48;

// The parents that hold all of a node's series. Where groupings cross, others hold only some.
function ancestors(node) {
  const own = data.parents.find((level) => level.includes(node));
  const members = own ? range(0, data.seriesCount).filter((series) => own[series] === node) : [node];
  const holding = data.parents.filter((level) => members.every((series) => level[series] === level[members[0]]));
  return holding.map((level) => level[members[0]]).filter((parent) => parent > node);
}

function seriesTraces(node, color, width) {
  const last = data.lastPeriod;
  const past = range(Math.max(data.firstPeriod, last - SHOWN_MONTHS / periodMonths), last + 1);
  const shared = { name: forPlotly(data.name[node]), mode: "lines", legendgroup: String(node) };
  const x = range(last, last + horizon + 1).map(periodDate);
  return [
    { ...shared, x: past.map(periodDate), y: past.map((period) => observed(node, period)), line: { color, width } },
    { ...shared, x, y: fromLatest(node, "forecast"), line: { color, width, dash: "dot" }, showlegend: false },
  ];
}

const fromLatest = (node, column) => [measures.latest(node), ...data[column][node]];

function pick(node) {
  const last = data.lastPeriod;
  const x = range(last, last + horizon + 1).map(periodDate);
  const bands = [80, 95].map((coverage) => ({
    x: [...x, ...x.toReversed()],
    y: [...fromLatest(node, `lo_${coverage}`), ...fromLatest(node, `hi_${coverage}`).toReversed()],
    name: `${coverage}% interval`, mode: "lines", line: { width: 0 }, hoverinfo: "skip",
    fill: "toself", fillcolor: `rgba(11, 83, 148, ${coverage === 80 ? 0.25 : 0.13})`,
  }));
  // A sum would dwarf its parts.
  const beside = data.sums ? [] : ancestors(node);
  const others = beside.flatMap((parent, i) => seriesTraces(parent, i + 1 < beside.length ? data.palette[i + 1] : "#777777", 1.3));
  draw("picked-chart", [...seriesTraces(node, ACCENT, 2.5), ...others, ...bands], data.layout);

  byId("picked").textContent = data.name[node];
  byId("picked-note").textContent =
    (data.id[node] === data.name[node] ? "" : `${levelOf(node).name} ${data.id[node]}. `) +
    `${periodName(last)}: ${format(measures.latest(node))}${data.lastObserved[node] < last ? ", estimated" : ""}. ` +
    (data.error[node] === null ? "" : `Past forecasts missed by ${format(data.error[node])} ${data.changeUnit} on average.`);
  const interval = (coverage, step) => `${format(data[`lo_${coverage}`][node][step])} to ${format(data[`hi_${coverage}`][node][step])}`;
  fillTable(
    byId("picked-table"),
    [periodUnit[0].toUpperCase() + periodUnit.slice(1), "Forecast", "80% interval", "95% interval"],
    data.forecast[node].map((value, step) => [periodName(last + step + 1), format(value), interval(80, step), interval(95, step)]),
  );
  outline(node);
  showDiagnostics(node);
}

function startSearch() {
  const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const names = data.name.map(folded);
  const choose = (node) => () => {
    byId("matches").replaceChildren();
    pick(node);
  };
  byId("search").oninput = ({ target }) => {
    const wanted = folded(target.value.trim());
    const closeness = (node) =>
      [names[node] === wanted || folded(data.id[node]) === wanted, names[node].startsWith(wanted), names[node].includes(wanted) || data.id[node].startsWith(wanted)].indexOf(true);
    const found = wanted ? range(0, names.length).filter((node) => closeness(node) >= 0) : [];
    const items = found.sort((a, b) => closeness(a) - closeness(b)).slice(0, 8).map((node) =>
      element("li", {}, element("button", { onclick: choose(node) }, `${data.name[node]} (${levelOf(node).name})`)),
    );
    byId("matches").replaceChildren(...(wanted && !items.length ? [element("li", { className: "note" }, "Nothing has that name.")] : items));
  };
  byId("search").addEventListener("keydown", ({ key }) => {
    if (key === "Enter") byId("matches").querySelector("button")?.click();
  });
}
