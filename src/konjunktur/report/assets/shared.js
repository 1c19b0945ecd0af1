"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const horizon = data.forecast[0].length;
const [INK, ACCENT] = ["#1c2733", "#0b5394"];

// Users' text only ever enters the page as a text node, or escaped for Plotly.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
const forPlotly = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

const { unit: periodUnit, frequency, months: periodMonths } = data.calendar;
const periodsAYear = 12 / periodMonths;
// A period is drawn at its first month.
const periodStart = (period) => new Date(Date.UTC(1970, period * periodMonths));
const periodDate = (period) => periodStart(period).toISOString().slice(0, 7);
function periodName(period) {
  const start = periodStart(period);
  if (periodUnit === "quarter") return `Q${start.getUTCMonth() / periodMonths + 1} ${start.getUTCFullYear()}`;
  return start.toLocaleDateString("en-GB", { month: "long", year: "numeric", timeZone: "UTC" });
}
const range = (start, stop) => Array.from({ length: stop - start }, (_, i) => start + i);

function format(value, { signed = false, more = 0 } = {}) {
  if (value === null || Number.isNaN(value)) return "–";
  const digits = data.decimals + more;
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  const signDisplay = signed ? "exceptZero" : "negative";
  return value.toLocaleString("en-GB", { ...options, signDisplay }).replace("-", "−");
}

const observed = (node, period) => data.history[node][period - data.firstPeriod] ?? NaN;
const levelOf = (node) => data.levels.find((level) => node < level.stop);

// Each takes a node and the step ahead, counted from 0.
const measures = {
  latest: (node) => data.latest[node],
  forecast: (node, step) => data.forecast[node][step],
  change: (node, step) => data.forecast[node][step] - measures.latest(node),
  yearly: (node, step) => data.forecast[node][step] - (data.yearEarlier[node][step] ?? NaN),
  error: (node) => data.error[node] ?? NaN,
};

function draw(target, traces, layout) {
  const config = { displayModeBar: false, responsive: true };
  return Plotly.react(target, traces, { ...structuredClone(layout), height: undefined }, config);
}

function fillTable(table, headings, rows) {
  const row = (tag, cells) =>
    element("tr", {}, ...cells.map((cell, i) => element(tag, { className: i ? "" : "text" }, cell)));
  table.replaceChildren(
    element("thead", {}, row("th", headings)),
    element("tbody", {}, ...rows.map((cells) => row("td", cells))),
  );
}
