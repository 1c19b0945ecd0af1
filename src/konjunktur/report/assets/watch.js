const WATCHED = 8;

function showWatchList({ step, within }) {
  const rows = seriesWithin(within);
  const facts = { of: whole(rows.length), last: periodName(data.lastPeriod), then: stepName(step) };
  const title = data.isUnemployment ? say("Where it is getting worse") : say("What is rising");
  byId("watch-title").textContent = within ? `${title}: ${GROUPS.get(within).name}` : title;

  function fill(id, chosen, keys) {
    const top = ranked(chosen, keys[0], step).slice(0, WATCHED);
    const headings = [capitalised(say("{region}")), ...keys.map((key) => MEASURES[key].name)];
    fillTable(id, headings, top.map((node) => [link(node, data.name[node]), ...keys.map((key) => measure(key, node, step))]));
  }

  const rising = rows.filter((node) => data.rising[node][step]);
  fill("rising", rising, ["adjusted_change", "p_rise", "forecast"]);
  byId("rising-note").textContent = say("More likely than not to rise from {last} to {then}: {count} of {of}.", { ...facts, count: whole(rising.length) });

  const above = rows.filter((node) => value("change_on_year", node, step) > 0);
  fill("above", above, ["change_on_year", "p_rise", "forecast"]);
  byId("above-note").textContent = say("Forecast to be higher in {then} than a year earlier: {count} of {of}.", { ...facts, count: whole(above.length) });
}
