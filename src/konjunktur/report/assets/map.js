// ColorBrewer's YlGnBu and PuOr (Cynthia Brewer), both safe for colour-blind readers.
const SEQUENTIAL = ["#ffffcc", "#c7e9b4", "#7fcdbb", "#41b6c4", "#1d91c0", "#225ea8", "#0c2c84"];
const DIVERGING = ["#542788", "#998ec3", "#d8daeb", "#eeeeee", "#fee0b6", "#f1a340", "#b35806"];
const shapes = [...document.querySelectorAll("#map g path")];

function paintMap() {
  const measure = byId("measure").value;
  const step = byId("map-period").selectedIndex;
  byId("map-period").disabled = measure === "error";
  const values = shapes.map((shape) => measures[measure](+shape.dataset.node, step));
  const sorted = values.filter(Number.isFinite).sort((a, b) => a - b);
  // The ends of the scale pass over the most extreme fiftieth, so that it shows the rest.
  const trimmed = Math.floor(sorted.length / 50);
  let [low, high] = [sorted[trimmed] ?? 0, sorted.at(-1 - trimmed) ?? 0];
  const signed = measure === "change" || measure === "yearly";
  if (signed) [low, high] = [-Math.max(-low, high), Math.max(-low, high)];
  const colours = signed ? DIVERGING : SEQUENTIAL;
  shapes.forEach((shape, i) => {
    const share = high > low ? (values[i] - low) / (high - low) : 0.5;
    const shade = Math.max(0, Math.min(colours.length - 1, Math.floor(share * colours.length)));
    shape.setAttribute("fill", colours[shade] ?? "#999999");
    shape.firstChild.textContent = `${data.name[shape.dataset.node]}: ${format(values[i], { signed })}`;
  });
  const ticks = [`${format(low, { signed })} or less`, format((low + high) / 2, { signed }), `${format(high, { signed })} or more`];
  const unit = data.changeUnit === "percentage points" && measure === "forecast" ? "per cent" : data.changeUnit;
  byId("legend").replaceChildren(
    element("div", {}, ...colours.map((colour) => element("i", { style: `background: ${colour}` }))),
    element("div", {}, ...ticks.map((tick) => element("span", {}, tick))),
    unit,
  );
}

function outline(node) {
  const within = (series) => series === node || data.parents.slice(0, -1).some((level) => level[series] === node);
  const chosen = shapes.filter((shape) => within(+shape.dataset.node));
  byId("outline")?.setAttribute("d", chosen.map((shape) => shape.getAttribute("d")).join(""));
}

function startMaps() {
  const layer = document.querySelector("#map g");
  const { x, y, width, height } = layer.getBBox();
  for (const map of document.querySelectorAll(".map")) {
    map.setAttribute("viewBox", [x - 5, y - 5, width + 10, height + 10].join(" "));
    if (!map.dataset.clustering) continue;
    const labels = data.clusters[map.dataset.clustering];
    for (const shape of map.appendChild(layer.cloneNode(true)).children) {
      shape.setAttribute("fill", data.palette[labels[shape.dataset.node] % data.palette.length]);
    }
  }
  for (const shape of shapes) shape.append(document.createElementNS(layer.namespaceURI, "title"));
  layer.onclick = (event) => pick(+event.target.dataset.node);
  byId("measure").onchange = byId("map-period").onchange = paintMap;
  paintMap();
}
