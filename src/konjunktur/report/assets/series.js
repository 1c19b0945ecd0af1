const SHOWN_MONTHS = 48;

function ancestors(node) {
  const isSeries = node < data.seriesCount;
  const series = isSeries ? node : data.parents.find((level) => level.includes(node)).indexOf(node);
  return data.parents.map((level) => level[series]).filter((parent) => parent > node);
}

function seriesTraces(node, color, width) {
  const last = data.lastMonth[node];
  const past = range(Math.max(data.firstMonth, last - SHOWN_MONTHS), last + 1);
  const shared = { name: forPlotly(data.name[node]), mode: "lines", legendgroup: String(node) };
  const x = range(last, last + horizon + 1).map(monthText);
  return [
    { ...shared, x: past.map(monthText), y: past.map((month) => observed(node, month)), line: { color, width } },
    { ...shared, x, y: fromLatest(node, "forecast"), line: { color, width, dash: "dot" }, showlegend: false },
  ];
}

const fromLatest = (node, column) => [measures.latest(node), ...data[column][node]];

function pick(node) {
  const last = data.lastMonth[node];
  const x = range(last, last + horizon + 1).map(monthText);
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
    `${monthName(last)}: ${format(measures.latest(node))}. ` +
    (data.error[node] === null ? "" : `Past forecasts missed by ${format(data.error[node])} ${data.changeUnit} on average.`);
  const interval = (coverage, step) => `${format(data[`lo_${coverage}`][node][step])} to ${format(data[`hi_${coverage}`][node][step])}`;
  fillTable(
    byId("picked-table"),
    ["Month", "Forecast", "80% interval", "95% interval"],
    data.forecast[node].map((value, step) => [monthName(last + step + 1), format(value), interval(80, step), interval(95, step)]),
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
