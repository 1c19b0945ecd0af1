const ranking = { column: "Forecast", descending: true, shown: 12 };
const SIGNED = ["Change", "On the year"];

// Each choice gives rows for a step ahead: a name, a node where there is one, and numbers.
function rankingChoices() {
  const choices = new Map();
  for (const level of data.levels.filter(({ start, stop }) => stop - start > 1)) {
    choices.set(level.name, (step) =>
      range(level.start, level.stop).map((node) => ({
        name: data.name[node],
        node,
        numbers: {
          Latest: measures.latest(node),
          Forecast: measures.forecast(node, step),
          Change: measures.change(node, step),
          "On the year": measures.yearly(node, step),
          "Past error": measures.error(node),
        },
      })),
    );
  }
  for (const { grouping } of data.groups) {
    if (choices.has(grouping)) continue;
    choices.set(grouping, (step) =>
      data.groups
        .filter((group) => group.grouping === grouping)
        .map(({ name, series, latest, forecast }) => ({
          name: `${name} (${series} series)`,
          numbers: { Latest: latest, Forecast: forecast[step], Change: forecast[step] - latest },
        })),
    );
  }
  return choices;
}

function showRanking(choices) {
  const rows = choices.get(byId("ranked").value)(byId("ranking-period").selectedIndex);
  const columns = ["Name", ...Object.keys(rows[0].numbers)];
  if (!columns.includes(ranking.column)) ranking.column = "Forecast";
  const sign = ranking.descending ? -1 : 1;
  const key = (row) => (Number.isFinite(row.numbers[ranking.column]) ? sign * row.numbers[ranking.column] : Infinity);
  rows.sort((a, b) => (ranking.column === "Name" ? sign * a.name.localeCompare(b.name) : key(a) - key(b)));

  const sortBy = (column) => () => {
    ranking.descending = column === ranking.column ? !ranking.descending : column !== "Name";
    ranking.column = column;
    showRanking(choices);
  };
  const open = (node) => () => {
    pick(node);
    byId("explore").scrollIntoView();
  };
  fillTable(
    byId("ranking"),
    columns.map((column) => element("button", { onclick: sortBy(column) }, column)),
    rows.slice(0, ranking.shown).map(({ name, node, numbers }, rank) => [
      element("span", {}, `${rank + 1}. `, node === undefined ? name : element("button", { onclick: open(node) }, name)),
      ...Object.entries(numbers).map(([column, value]) => format(value, { signed: SIGNED.includes(column) })),
    ]),
  );
  const heading = byId("ranking").rows[0].cells[columns.indexOf(ranking.column)];
  heading.setAttribute("aria-sort", ranking.descending ? "descending" : "ascending");
  byId("ranking-more").hidden = rows.length <= ranking.shown;
}

function startRankings() {
  const choices = rankingChoices();
  byId("rankings").hidden = !choices.size;
  if (!choices.size) return;
  byId("ranked").append(...[...choices.keys()].map((name) => new Option(name, name)));
  byId("ranked").onchange = byId("ranking-period").onchange = () => showRanking(choices);
  byId("ranking-more").onclick = () => {
    ranking.shown = 4 * ranking.shown;
    showRanking(choices);
  };
  showRanking(choices);
}
