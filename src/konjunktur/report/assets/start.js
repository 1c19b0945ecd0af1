async function start() {
  for (const button of document.querySelectorAll(".unfold")) {
    button.onclick = () => {
      button.previousElementSibling.classList.add("unfolded");
      button.remove();
    };
  }
  for (const select of document.querySelectorAll("select.period")) {
    select.append(...range(1, horizon + 1).map((step) => new Option(periodName(data.lastPeriod + step))));
  }
  const drawFixed = (chart) => {
    const figure = JSON.parse(chart.firstChild.textContent);
    return draw(chart, figure.data, figure.layout);
  };
  const [first, ...rest] = document.querySelectorAll(".chart");
  await drawFixed(first);
  if (byId("map")) startMaps();
  if (byId("explore")) {
    startSearch();
    startRankings();
    const highest = range(0, data.seriesCount).reduce((a, b) => (data.forecast[b][0] > data.forecast[a][0] ? b : a));
    pick(data.parents.length ? highest : data.headline);
  }
  showDiagnostics(data.headline);
  // One chart a task keeps the first screen responsive.
  for (const chart of rest) {
    await new Promise((resolve) => setTimeout(resolve));
    await drawFixed(chart);
  }
  document.body.dataset.ready = "true";
}

// A printed page has another width, and Plotly cannot redraw in time, so its drawings scale.
addEventListener("beforeprint", () => {
  for (const svg of document.querySelectorAll(".main-svg")) {
    svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`);
  }
});
addEventListener("afterprint", () => document.querySelectorAll(".main-svg").forEach((svg) => svg.removeAttribute("viewBox")));
start();
