// The page's one state is the address after its #. Every view draws from it, and only `go` changes it.
const periodKey = (step) => data.periods[data.lastPeriod + step + 1][0];
const RANKED = [
  ...data.levels.filter(({ start, stop }) => stop - start > 1),
  ...data.groupings.filter(({ key }) => !data.levels.some((level) => level.key === key)),
];
// Each key's values with their names. The first is the default, but for the month.
const CHOICES = {
  month: steps.map((step) => [periodKey(step), stepName(step)]),
  within: [["", say("All")], ...[...GROUPS].map(([key, { name }]) => [key, name])],
  show: ["adjusted_change", "p_rise", "change_on_year", "forecast", "change", "past_error"].map((key) => [key, MEASURES[key].name]),
  rank: RANKED.map(({ key, name }) => [key, name]),
  sort: ["adjusted_change", "name", ...Object.keys(MEASURES)].map((key) => [key]),
  order: [["down"], ["up"]],
  view: [[""], ["print"]],
};
const FIRST_ROWS = 12;
const views = [];

// What an address lacks, or what an edition no longer has, takes its default.
function readState() {
  const given = new URLSearchParams(location.hash.slice(1));
  const state = {};
  for (const [key, choices] of Object.entries(CHOICES)) {
    const fallback = choices[key === "month" ? data.leadStep : 0];
    state[key] = (choices.find(([choice]) => choice === given.get(key)) ?? fallback)?.[0];
  }
  const node = data.id.findIndex((id, at) => id === given.get("id") && [null, levelOf(at).key].includes(given.get("level")));
  return {
    ...state,
    node: node < 0 ? data.headline : node,
    step: steps.find((step) => periodKey(step) === state.month),
    rows: Math.max(FIRST_ROWS, parseInt(given.get("rows")) || 0),
  };
}

function address(changes) {
  const given = new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
  for (const [key, text] of Object.entries(changes)) text ? given.set(key, text) : given.delete(key);
  return `#${given}`;
}

function render() {
  const state = readState();
  for (const view of views) view(state);
}

function go(changes) {
  if (address(changes) !== location.hash) history.pushState(null, "", address(changes));
  render();
}

const addressOf = (node) => ({ level: levelOf(node).key, id: data.id[node] });

function openRegion(node) {
  go(addressOf(node));
  byId("region").scrollIntoView();
}

function link(node, ...children) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    openRegion(node);
    byId("picked").focus({ preventScroll: true });
  };
  return element("a", { href: address(addressOf(node)), title: description(node), onclick }, ...children);
}

// A view that is slow to draw is redrawn only when one of these keys has changed.
function onChangeOf(keys, view) {
  let drawn;
  views.push((state) => {
    const wanted = JSON.stringify(keys.map((key) => state[key]));
    if (wanted !== drawn) view(state);
    drawn = wanted;
  });
}

function startChoices() {
  for (const [key, choices] of Object.entries(CHOICES)) {
    const select = byId(`choose-${key}`);
    if (!select) continue;
    const sections = new Map();
    for (const [choice, name] of choices) {
      const label = GROUPS.get(choice)?.grouping.name;
      if (label && !sections.has(label)) sections.set(label, select.appendChild(element("optgroup", { label })));
      (sections.get(label) ?? select).append(new Option(name, choice));
    }
    select.onchange = () => go({ [key]: select.value });
    views.push((state) => (select.value = state[key]));
  }
}
