const [ACCENT, SLATE, ADJUSTED, GRID] = data.colours;

// Users' text only ever enters the page as a text node, or escaped for Plotly.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
const forPlotly = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

// A table without rows hides, with its heading.
function fillTable(id, headings, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell, i) => element(tag, { className: i ? "" : "text" }, cell)));
  byId(id).replaceChildren(element("thead", {}, row("th", headings)), element("tbody", {}, ...rows.map((cells) => row("td", cells))));
  byId(id).parentElement.hidden = !rows.length;
}

// A period is drawn at its first month.
const periodDate = (period) => new Date(Date.UTC(1970, period * data.periodMonths)).toISOString().slice(0, 7);

const line = (periods, y, name, color, style = {}) => ({
  x: periods.map(periodDate), y, name: forPlotly(name), mode: "lines", line: { color, width: 1.5, ...style }, hoverinfo: "skip",
});

// One text a period, so that no tooltip mixes two. Each fact is a name and its value.
function tooltips(periods, y, factsOf) {
  const text = (period) => [periodName(period), ...factsOf(period).map((fact) => fact.join(": "))].map(forPlotly).join("<br>");
  return { ...line(periods, y, "", "rgba(0, 0, 0, 0)"), hovertext: periods.map(text), hoverinfo: "text", showlegend: false };
}

Plotly.register({
  moduleType: "locale",
  name: "report",
  format: {
    months: data.monthNames,
    shortMonths: data.monthNames.map((name) => name.slice(0, 3)),
    decimal: data.separators[0],
    thousands: data.separators[1],
  },
});

function draw(target, traces, layout) {
  const config = { displayModeBar: false, responsive: true, locale: "report" };
  return Plotly.react(target, traces, { ...structuredClone(layout), height: undefined }, config);
}
