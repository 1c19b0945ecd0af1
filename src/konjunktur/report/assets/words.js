"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// As in Python: an English phrase and its values, in the report's language.
function say(phrase, values = {}) {
  const all = { ...data.nouns, ...values };
  return (data.phrases[phrase] ?? phrase).replace(/\{(\w+)\}/g, (_, name) => all[name]);
}
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

const formats = new Map();
function number(value, digits = data.decimals, withSign = false) {
  if (!Number.isFinite(value)) return "–";
  const key = `${digits} ${withSign}`;
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay: withSign ? "exceptZero" : "negative" };
  if (!formats.has(key)) formats.set(key, new Intl.NumberFormat(data.language, options));
  return formats.get(key).format(value).replace("-", "−");
}
const plain = (value) => number(value);
const signed = (value) => number(value, data.decimals, true);
const whole = (value) => number(value, 0);
// Past errors cannot tell the last per cent.
function chance(value) {
  if (!Number.isFinite(value)) return "–";
  const side = value < 0.5 ? "< " : value >= 99.5 ? "> " : "";
  return side + say("{number}%", { number: whole(Math.min(Math.max(value, 1), 99)) });
}
const withUnit = (value) => (data.unit === "%" ? say("{number}%", { number: plain(value) }) : `${plain(value)} ${data.unit}`.trim());
const between = (low, high, format = plain) => say("{low} to {high}", { low: format(low), high: format(high) });
const periodName = (period) => data.periods[period][1];
const stepName = (step) => periodName(data.lastPeriod + step + 1);
