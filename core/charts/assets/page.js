// Draws each chart when it scrolls into view, so that a long report opens at once.
const config = JSON.parse(document.getElementById("theme").textContent);
const actions = { export: true, source: false, compiled: false, editor: false };

async function draw(chart, choice) {
  const spec = JSON.parse(chart.querySelectorAll("script")[choice].textContent);
  const canvas = document.createElement("div");
  chart.dataset.state = "drawing";
  chart.view?.finalize();
  chart.querySelector("div")?.remove();
  chart.append(canvas);
  try {
    const options = { config, actions, mode: "vega-lite", renderer: "canvas", scaleFactor: 3 };
    chart.view = (await vegaEmbed(canvas, spec, options)).view;
    chart.dataset.state = "drawn";
  } catch (error) {
    canvas.textContent = `This chart cannot be drawn: ${error.message}`;
    chart.dataset.state = "failed";
  }
}

for (const chart of document.querySelectorAll(".chart")) {
  const menu = chart.parentElement.querySelector("select");
  const redraw = () => draw(chart, menu?.selectedIndex ?? 0);
  const drawOnce = () => chart.dataset.state || redraw();
  const onScroll = (entries) => entries.some((entry) => entry.isIntersecting) && drawOnce();
  menu?.addEventListener("change", redraw);
  addEventListener("beforeprint", drawOnce);
  new IntersectionObserver(onScroll, { rootMargin: "2000px" }).observe(chart);
}
