// Joins the pointer, the keys, the buttons and the printer to the actions, and starts the page.

function showTooltip(event) {
  const { offsetX: x, offsetY: y } = event;
  const [row, operation] = [drawing.rowAt(y), drawing.operationAt(x, y)];
  const onName = row && x < drawing.left;
  tooltip.hidden = operation === undefined && !onName;
  canvas.style.cursor = tooltip.hidden ? "grab" : "pointer";
  if (tooltip.hidden) return;
  tooltip.replaceChildren(
    ...(onName
      ? [ownerName(state.view, row.owner), facts(notesOf(state.view.table, row.owner))]
      : tooltipContents(operation)),
  );
  tooltip.style.left = "0";
  const beside = (at, size, room) =>
    `${Math.max(0, at + 14 + size < room ? at + 14 : at - 14 - size)}px`;
  tooltip.style.left = beside(event.clientX, tooltip.offsetWidth, innerWidth);
  tooltip.style.top = beside(event.clientY, tooltip.offsetHeight, innerHeight);
}

function clickChart({ offsetX: x, offsetY: y }) {
  const [row, operation] = [drawing.rowAt(y), drawing.operationAt(x, y)];
  if (operation !== undefined) update({ job: jobOf[operation], operation, owner: null });
  else if (row && x < drawing.left) chooseOwner(state.view, row.owner);
  else update({ job: NONE, operation: NONE, owner: null });
}

/** Draws the rows of the present view and time on as many sheets as they need. */
function prepareSheets() {
  const tops = rowTops(rows, SHEET.height);
  const sheets = [];
  let printed = 0;
  while (printed < rows.length && sheets.length < SHEET.most) {
    const [sheet, top] = [element("canvas", { style: `width: ${SHEET.width}px` }), tops[printed]];
    printed = firstIndex(rows.length, (row) => AXIS_HEIGHT + tops[row + 1] - top > SHEET.height);
    const height = AXIS_HEIGHT + tops[printed] - top;
    new Drawing(sheet, state, { ...SHEET, rows, height, tops, top }).draw();
    sheets.push(sheet);
  }
  const cut = element("p", {}, `These are the first ${printed} of ${rows.length} rows.`);
  byId("sheets").replaceChildren(...sheets, printed < rows.length ? cut : "");
  for (const more of panel.querySelectorAll(".more")) {
    for (let times = 0; times < SHEET.most && !more.hidden; times++) more.click();
  }
}

let drag = null;
canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  drag = { x: event.clientX, y: event.clientY, ...extent(), top: scroller.scrollTop, moved: false };
};
canvas.onpointermove = (event) => {
  if (!drag) return showTooltip(event);
  drag.moved ||= Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > 4;
  if (!drag.moved) return;
  tooltip.hidden = true;
  scroller.scrollTop = drag.top + drag.y - event.clientY;
  showPositions(drag.left + (drag.x - event.clientX) / drawing.scale, drag.span);
};
canvas.onclick = (event) => event.detail === 1 && !drag?.moved && clickChart(event);
canvas.onpointerup = canvas.onpointercancel = () => setTimeout(() => (drag = null));
canvas.onpointerleave = () => (tooltip.hidden = true);
canvas.ondblclick = () => buttons.all();
canvas.addEventListener(
  "wheel",
  (event) => {
    if (event.offsetX < drawing.left) return; // over the names, the wheel scrolls the rows
    event.preventDefault();
    tooltip.hidden = true;
    const sideways = event.shiftKey
      ? event.deltaX || event.deltaY
      : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
    if (sideways) pan(sideways / drawing.scale);
    else
      zoom(
        Math.exp(event.deltaY * (event.ctrlKey ? 0.01 : 0.002)),
        (event.offsetX - drawing.left) / (drawing.scale * extent().span),
      );
  },
  { passive: false },
);

/** Returns the time whose day or week is meant: now if that is in view, or else the first in view. */
const focus = () => (state.to > plan.now ? Math.max(state.from, plan.now) : state.from);
const buttons = {
  earlier: () => page(-1),
  later: () => page(1),
  day: () => showUnit(days, focus()),
  week: () => showUnit(weeks, focus()),
  all: () => showTime(plan.firstTick, LAST_TICK),
  "zoom-in": () => zoom(0.5),
  "zoom-out": () => zoom(2),
  print: () => print(),
};
const keys = {
  ArrowLeft: buttons.earlier,
  ArrowRight: buttons.later,
  "+": buttons["zoom-in"],
  "-": buttons["zoom-out"],
  0: buttons.all,
  "/": () => search.select(),
};
for (const [id, onclick] of Object.entries(buttons)) byId(id).onclick = onclick;
addEventListener("keydown", (event) => {
  const typing = event.target === search;
  const action =
    event.key === "Escape"
      ? showEverything
      : typing
        ? event.key === "Enter" && acceptSearch
        : keys[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

for (const view of views) {
  const onclick = () => {
    scroller.scrollTop = 0;
    update({ view });
    revealJobRow();
  };
  byId("views").append(element("button", { onclick }, view.name));
}
search.placeholder = search.ariaLabel = `Find ${dated ? "an order" : "a job"} or a machine`;
search.oninput = onlyLate.onchange = runSearch;
onlyLate.parentElement.hidden = !anyLate;
shrink.onchange = () => update({ axis: timeAxis(shrink.checked ? plan.offHours : []) });
shrink.parentElement.hidden = !plan.offHours.length;
byId("day").hidden = byId("week").hidden = !dated;
scroller.onscroll = drawSoon;
new ResizeObserver(drawSoon).observe(scroller);
addEventListener("beforeprint", prepareSheets);
addEventListener("afterprint", () => byId("sheets").replaceChildren());
update({});
