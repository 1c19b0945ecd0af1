function showRanking({ rank, within, sort, order, step, rows: shown }) {
  const board = RANKED.find(({ key }) => key === rank);
  const isBottom = board === data.levels[0];
  const nameOf = (row) => (board.groups ? board.groups[row - board.start] : data.name[row]);
  const all = isBottom ? seriesWithin(within) : range(board.start, board.stop);
  const keys = Object.keys(MEASURES).filter((key) => all.some((row) => value(key, row, step) !== null));
  const descending = order === "down";
  const byName = (a, b) => (descending ? -1 : 1) * nameOf(a).localeCompare(nameOf(b), data.language);
  const rows = sort === "name" ? all.toSorted(byName) : ranked(all, sort, step, descending);

  const heading = (key) => {
    const downward = key === sort ? !descending : key !== "name";
    const onclick = () => {
      go({ sort: key, order: downward ? "down" : "up" });
      byId(`sort-${key}`).focus();
    };
    return element("button", { id: `sort-${key}`, onclick }, MEASURES[key]?.name ?? say("Name"));
  };
  fillTable(
    "ranking",
    ["name", ...keys].map(heading),
    rows.slice(0, shown).map((row, place) => [
      element("span", {}, `${place + 1}. `, board.groups ? nameOf(row) : link(row, nameOf(row))),
      ...keys.map((key) => measure(key, row, step)),
    ]),
  );
  byId(`sort-${sort}`)?.parentElement.setAttribute("aria-sort", descending ? "descending" : "ascending");
  byId("ranking-more").hidden = rows.length <= shown;
  byId("ranking-more").onclick = () => go({ rows: 4 * shown });
  const where = isBottom && within ? `, ${GROUPS.get(within).name}` : "";
  byId("ranking-note").textContent = `${stepName(step)}${where}. ${say("Changes are since {last}. A heading sorts.", { last: periodName(data.lastPeriod) })}`;
}
