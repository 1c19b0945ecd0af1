// The WAI-ARIA combobox pattern, with a list whose first match is chosen by Enter.
const MOST_MATCHES = 8;
const SHORT_FORMS = new Map([["sankt", "st"], ["lk", "landkreis"], ["lkr", "landkreis"]]);

// München, Muenchen and Munchen are one word, and so are 09162 and 9162.
function wordsOf(text) {
  const bare = text.toLowerCase().replaceAll("ß", "ss").normalize("NFD").replace(/\p{M}/gu, "");
  const words = bare.replace(/([aou])e/g, "$1").split(/[^\p{L}\p{N}]+/u);
  return words.filter(Boolean).map((word) => SHORT_FORMS.get(word) ?? word.replace(/^0+(?=\d)/, ""));
}

function searchIndex() {
  const types = new Set(data.officialType.flatMap(wordsOf));
  return data.name.map((name, node) => {
    const kind = wordsOf(data.officialType[node] || levelOf(node).one);
    const own = wordsOf(name);
    // Without its titles, as "Mainz" of "Stadt Mainz" and "München" of "München, Kreis".
    const core = wordsOf(name.split(",")[0]).filter((word) => !types.has(word));
    const id = wordsOf(data.id[node]);
    return { node, name: own.join(" "), core: core.join(" "), id: id.join(" "), kind, words: [...own, ...id, ...kind] };
  });
}

// The lower, the closer; -1 for no match.
function closeness(entry, typed) {
  const phrase = typed.join(" ");
  const rest = typed.filter((word) => !entry.kind.some((kind) => kind.endsWith(word))).join(" ");
  return [
    entry.id === phrase,
    entry.core === phrase || entry.name === phrase || (rest && entry.core === rest),
    entry.core.startsWith(phrase) || entry.name.startsWith(phrase),
    typed.every((word) => entry.words.some((known) => known.startsWith(word))),
    typed.every((word) => entry.words.some((known) => known.includes(word))),
  ].findIndex(Boolean);
}

function matchesOf(index, text) {
  const typed = wordsOf(text);
  const scored = typed.length ? index.map((entry) => [closeness(entry, typed), entry.node]) : [];
  return scored.filter(([score]) => score >= 0).sort((a, b) => a[0] - b[0]).slice(0, MOST_MATCHES).map(([, node]) => node);
}

function startSearch() {
  const [input, list, index] = [byId("search"), byId("matches"), searchIndex()];
  let [found, active] = [[], 0];

  function show(nodes, at = 0) {
    [found, active] = [nodes, at];
    list.replaceChildren(
      ...found.map((node, i) => {
        const option = { id: `match-${i}`, role: "option", ariaSelected: String(i === active), onclick: () => choose(node) };
        return element("li", option, data.name[node], " ", element("small", {}, description(node)));
      }),
    );
    list.hidden = !found.length;
    input.ariaExpanded = String(found.length > 0);
    if (found.length) input.setAttribute("aria-activedescendant", `match-${active}`);
    else input.removeAttribute("aria-activedescendant");
    byId("no-match").textContent = "";
  }

  function search() {
    show(matchesOf(index, input.value));
    if (!found.length && input.value.trim()) byId("no-match").textContent = say("Nothing has that name.");
  }

  function choose(node) {
    show([]);
    openRegion(node);
    input.select();
  }

  const move = (by) => (found.length ? show(found, (active + by + found.length) % found.length) : search());
  const keys = {
    ArrowDown: () => move(1),
    ArrowUp: () => move(-1),
    Enter: () => (found.length ? choose(found[active]) : search()),
    Escape: () => (found.length ? show([]) : ((input.value = ""), search())),
  };
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  });
  input.oninput = search;
  input.onblur = () => show([]);
  // A press on the list leaves the focus in the box. A tap elsewhere may not move it at all.
  list.onmousedown = (event) => event.preventDefault();
  addEventListener("pointerdown", ({ target }) => target.closest(".search") || show([]));
}
