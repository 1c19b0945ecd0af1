function startViews() {
  startChoices();
  if (byId("search")) startSearch();
  if (byId("map")) startMaps();
  if (byId("watch")) views.push(showWatchList, showRanking);
  startRegion();
  onChangeOf(["node"], showDiagnostics);
  addEventListener("popstate", render);
  render();
}

async function start() {
  for (const button of document.querySelectorAll(".unfold")) {
    button.onclick = () => {
      button.previousElementSibling.classList.add("unfolded");
      button.previousElementSibling.focus({ preventScroll: true });
      button.remove();
    };
  }
  // Followed as links, these would replace the state in the address.
  for (const anchor of document.querySelectorAll("nav a")) {
    anchor.onclick = (event) => {
      event.preventDefault();
      const section = Object.assign(byId(anchor.hash.slice(1)), { tabIndex: -1 });
      section.scrollIntoView();
      section.focus({ preventScroll: true });
    };
  }
  startViews();
  const isNewVisit = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (isNewVisit && /[#&]id=/.test(location.hash) && !readState().view) byId("region").scrollIntoView();
  // One chart a task keeps the page responsive.
  for (const chart of document.querySelectorAll(".chart")) {
    const figure = JSON.parse(chart.firstChild.textContent);
    await draw(chart, figure.data, figure.layout);
    await new Promise((resolve) => setTimeout(resolve));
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
