// What the views ask of the data. A node is a row, and a step a horizon counted from 0.
const range = (start, stop) => Array.from({ length: stop - start }, (_, i) => start + i);
const steps = range(0, data.aheads.length);
const series = range(0, data.seriesCount);
const levelOf = (node) => data.levels.find((level) => node < level.stop);
const observed = (node, period) => data.history[node][period - data.firstPeriod] ?? null;

const atStep = (row, step) => row[Math.min(step, row.length - 1)];
const value = (column, node, step = 0) => atStep(data.values[column][node], step);

const MEASURES = {
  latest: { name: periodName(data.lastPeriod), format: plain },
  forecast: { name: say("Forecast"), format: plain },
  adjusted_change: { name: say("Change, seasonally adjusted"), format: signed },
  p_rise: { name: say("Chance of a rise"), format: chance },
  change: { name: say("Change, with the season"), format: signed },
  change_on_year: { name: say("On the year"), format: signed },
  past_error: { name: say("Past miss, {ahead}", { ahead: data.allAhead }), format: plain },
};
const measure = (key, node, step) => MEASURES[key].format(value(key, node, step));

// By the unrounded values. Those without one come last, in either order.
function ranked(rows, key, step, descending = true) {
  const place = (row) => (value(key, row, step) === null ? Infinity : (descending ? 1 : -1) * atStep(data.ranks[key][row], step));
  return rows.toSorted((a, b) => place(a) - place(b) || 0);
}

function members(node) {
  const own = data.parents.find((level) => level.includes(node));
  return own ? series.filter((each) => own[each] === node) : [node];
}

// The parents that hold all of a node's series. Where groupings cross, others hold only some.
function ancestors(node) {
  const held = members(node);
  const holding = data.parents.filter((level) => held.every((each) => level[each] === level[held[0]]));
  return holding.map((level) => level[held[0]]).filter((parent) => parent > node);
}

// What tells a node from its namesake, such as "Landkreis 06633, Hessen".
function description(node) {
  const level = levelOf(node);
  if (level.key === "total") return "";
  const kind = data.officialType[node] || (level.key === "series" ? "" : capitalised(level.one));
  const id = data.id[node] === data.name[node] ? "" : data.id[node];
  const parents = ancestors(node).slice(0, -1).map((parent) => data.name[parent]);
  return [`${kind} ${id}`.trim(), ...parents].filter(Boolean).join(", ");
}

const GROUPS = new Map(
  data.groupings.flatMap((grouping) =>
    grouping.keys.map((key, code) => [`${grouping.key}:${key}`, { grouping, code, name: grouping.groups[code] }]),
  ),
);
function seriesWithin(key) {
  const group = GROUPS.get(key);
  return group ? series.filter((each) => group.grouping.of[each] === group.code) : series;
}
