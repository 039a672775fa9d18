// Draws the Vega-Lite charts of a page. A figure with a menu shows one of its charts at a time.
const config = JSON.parse(document.getElementById("theme").textContent);
const actions = { export: true, source: false, compiled: false, editor: false };

async function draw(chart, choice) {
  const spec = JSON.parse(chart.querySelectorAll("script")[choice].textContent);
  const frame = document.createElement("div");
  chart.dataset.state = "drawing";
  chart.view?.finalize();
  chart.querySelector("div")?.remove();
  chart.append(frame);
  try {
    const options = { config, actions, mode: "vega-lite", renderer: "svg", scaleFactor: 3 };
    chart.view = (await vegaEmbed(frame, spec, options)).view;
    chart.dataset.state = "drawn";
  } catch (error) {
    frame.textContent = `This chart cannot be drawn: ${error.message}`;
    chart.dataset.state = "failed";
  }
}

// Printing waits for nothing, so every chart is drawn at once, one after the other.
for (const chart of document.querySelectorAll(".chart")) {
  const menu = chart.parentElement.querySelector("select");
  const redraw = () => draw(chart, menu?.selectedIndex ?? 0);
  menu?.addEventListener("change", redraw);
  setTimeout(redraw);
}
