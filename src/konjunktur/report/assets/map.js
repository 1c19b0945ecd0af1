// ColorBrewer's YlGnBu and PuOr (Cynthia Brewer), both safe for colour-blind readers.
const SEQUENTIAL = ["#ffffcc", "#c7e9b4", "#7fcdbb", "#41b6c4", "#1d91c0", "#225ea8", "#0c2c84"];
const DIVERGING = ["#542788", "#998ec3", "#d8daeb", "#f7f7f7", "#fee0b6", "#f1a340", "#b35806"];
const UNKNOWN = "#999999";
// In pixels: a shape below this size is hard to hit, so a tap within this reach counts for it.
const [SMALL, REACH] = [12, 7];
const shapes = [...document.querySelectorAll("#map g path")];
const nodeOf = (shape) => +shape.dataset.node;

// Equal classes between the ends, which pass over the most extreme fiftieth.
function colouring(key, values) {
  const sorted = values.filter(Number.isFinite).sort((a, b) => a - b);
  const trimmed = Math.floor(sorted.length / 50);
  let [low, high, colours] = [sorted[trimmed], sorted.at(-1 - trimmed), SEQUENTIAL];
  if (MEASURES[key].format === signed) [low, high, colours] = [-Math.max(-low, high), Math.max(-low, high), DIVERGING];
  if (key === "p_rise") [low, high, colours] = [0, 100, DIVERGING];
  const classOf = (each) => Math.floor(colours.length * (high > low ? (each - low) / (high - low) : 0.5));
  const colourOf = (each) => (each === null ? UNKNOWN : colours[Math.max(0, Math.min(colours.length - 1, classOf(each)))]);
  return { colours, colourOf };
}

function frame(map, shown) {
  const boxes = shown.map((shape) => shape.box);
  const [left, top] = ["x", "y"].map((side) => boxes.reduce((least, box) => Math.min(least, box[side]), Infinity));
  const width = boxes.reduce((most, box) => Math.max(most, box.x + box.width - left), 0);
  const height = boxes.reduce((most, box) => Math.max(most, box.y + box.height - top), 0);
  map.setAttribute("viewBox", [left - 3, top - 3, width + 6, height + 6].join(" "));
}

function paintMap({ show, step, within }) {
  const chosen = new Set(seriesWithin(within));
  const shown = shapes.filter((shape) => chosen.has(nodeOf(shape)));
  const values = shown.map((shape) => value(show, nodeOf(shape), step));
  const { colours, colourOf } = colouring(show, values);
  for (const shape of shapes) {
    const node = nodeOf(shape);
    shape.classList.toggle("outside", !chosen.has(node));
    shape.setAttribute("fill", colourOf(value(show, node, step)));
    shape.firstChild.textContent = `${data.name[node]}: ${measure(show, node, step)}`;
  }
  frame(byId("map"), shown.length ? shown : shapes);

  // Each class is labelled by the least and the greatest value in it.
  const { name, format } = MEASURES[show];
  const entries = [...colours, UNKNOWN].flatMap((colour) => {
    const held = values.filter((each) => colourOf(each) === colour).sort((a, b) => a - b);
    if (!held.length) return [];
    const limits = held[0] === held.at(-1) ? format(held[0]) : between(held[0], held.at(-1), format);
    return element("li", {}, element("i", { style: `background: ${colour}` }), `${limits} (${whole(held.length)})`);
  });
  byId("legend").replaceChildren(...entries);
  const unit = { p_rise: "", forecast: data.unit }[show] ?? data.changeUnit;
  byId("legend-title").textContent = [name, show !== "past_error" && stepName(step), unit].filter(Boolean).join(", ");
}

function markOnMap({ node, show, step }) {
  const held = new Set(levelOf(node).key === "total" ? [] : members(node));
  byId("outline").setAttribute("d", shapes.filter((shape) => held.has(nodeOf(shape))).map((shape) => shape.getAttribute("d")).join(""));
  const facts = [...new Set(["forecast", show])].map((key) => `${MEASURES[key].name}: ${measure(key, node, step)}`);
  byId("readout").replaceChildren(link(node, data.name[node]), `, ${stepName(step)}. ${facts.join(". ")}`);
}

function tapped({ target, clientX, clientY, pointerType }) {
  const hit = shapes.includes(target) ? target : undefined;
  if (pointerType === "mouse") return hit;
  const near = shapes.flatMap((shape) => {
    const { x, y, width, height } = shape.getBoundingClientRect();
    const distance = shape === hit ? 0 : Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
    return Math.max(width, height) < SMALL && distance < REACH ? [{ shape, distance }] : [];
  });
  return near.sort((a, b) => a.distance - b.distance)[0]?.shape ?? hit;
}

function startMaps() {
  const layer = document.querySelector("#map g");
  for (const shape of shapes) shape.box = shape.getBBox();
  for (const map of document.querySelectorAll(".map.clusters")) {
    frame(map, shapes);
    const labels = data.clusters[map.dataset.clustering];
    for (const shape of map.appendChild(layer.cloneNode(true)).children) {
      shape.setAttribute("fill", data.palette[labels[nodeOf(shape)] % data.palette.length]);
    }
  }
  for (const shape of shapes) shape.append(document.createElementNS(layer.namespaceURI, "title"));
  byId("map").onclick = (event) => {
    const shape = tapped(event);
    if (shape) go(addressOf(nodeOf(shape)));
  };
  onChangeOf(["show", "step", "within"], paintMap);
  views.push(markOnMap);
}
