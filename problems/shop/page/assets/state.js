// What the page shows, and the actions that change it.

const byId = (id) => document.getElementById(id);
const [scroller, canvas, search, onlyLate, panel, tooltip] = [
  "rows",
  "chart",
  "search",
  "only-late",
  "panel",
  "tooltip",
].map(byId);
const shrink = byId("shrink");
const LAST_TICK = Math.max(plan.makespan, 1);
const SHORTEST_SPAN = dated ? 30 : 4;
const SHEET = { width: 980, height: 630, resolution: 2.5, fontSizes: [11, 9, 7], most: 25 };

const state = {
  view: machineView,
  from: 0, // the time in view
  to: LAST_TICK,
  unit: null,
  axis: timeAxis(shrink.checked ? plan.offHours : []),
  query: "",
  found: jobsByUrgency, // the jobs that pass the search and the filter
  job: NONE, // the chosen job, with its chosen operation and its arcs
  operation: NONE,
  arcs: [],
  owner: null, // the chosen machine or worker, as { view, owner }
  marked: null, // the set of jobs that stand out, if any do
};
let [rows, drawing, nextFrame] = [[], null, 0];

function draw() {
  const { clientWidth: width, clientHeight: height } = scroller;
  if (!width) return; // it is hidden while printing
  const tops = rowTops(rows, height);
  byId("extent").style.height = `${Math.max(0, AXIS_HEIGHT + tops.at(-1) - height)}px`;
  const screen = { width, height, resolution: devicePixelRatio, fontSizes: [11, 9] };
  drawing = new Drawing(canvas, state, { ...screen, rows, tops, top: scroller.scrollTop });
  drawing.draw();
  canvas.drawing = drawing; // for tests, which have to find a bar to point at it
}

function drawSoon() {
  cancelAnimationFrame(nextFrame);
  nextFrame = requestAnimationFrame(draw);
}

/** Applies changes to the state, and brings the rows, the panel and the chart up to date. */
function update(changes) {
  Object.assign(state, changes);
  const found = state.found.length < allJobs.length ? new Set(state.found) : null;
  const narrowed = found?.size ? found : null;
  state.marked = state.job === NONE ? narrowed : new Set([state.job]);
  state.arcs = state.job === NONE ? [] : arcsOf(state.job);
  rows = state.view
    .rows()
    .filter(
      (row) =>
        state.view !== jobView || !narrowed || narrowed.has(row.owner) || row.owner === state.job,
    );
  views.forEach((view, index) =>
    byId("views").children[index].setAttribute("aria-pressed", view === state.view),
  );
  panel.replaceChildren(...panelContents(state));
  byId("legend").replaceChildren(...legend());
  tooltip.hidden = true;
  draw();
}

function legend() {
  const { view } = state;
  const shrunk = shrink.checked && plan.offHours.length;
  const entries = [
    ["load", "Load during the time in view", view !== jobView],
    [
      "closed",
      shrunk ? "Closed (shrunk if most machines are)" : "Closed",
      plan.offHours.length || [view.table.calendar, view.table.available].flat().some(Boolean),
    ],
    ["paused", "Paused", stretches.size],
    ["setup", "Setup", view === machineView && operations.setup.some(Boolean)],
    ["pinned", "Pinned", operations.pinned.some(Boolean)],
    ["due", "Due", view === jobView && allJobs.some(hasDue)],
    ["late", `Late ${plan.words.job}`, anyLate],
    ["critical", "Critical path", critical.size],
  ];
  return entries
    .filter(([, , shown]) => shown)
    .map(([className, text]) => element("span", {}, element("i", { className }), text));
}

/** Shows the time between two ticks. If that is a day or a week, `unit` says which. */
function showTime(from, to, unit = null) {
  Object.assign(state, { from, to, unit });
  drawSoon();
}

/** Returns the position at which the view begins, its length, and the length of the whole plan. */
function extent() {
  const [left, right, whole] = [state.from, state.to, LAST_TICK].map((ticks) =>
    state.axis.position(ticks),
  );
  return { left, span: right - left, whole };
}

/** Shows a stretch of the axis, moved if need be so that it lies within the plan. */
function showPositions(left, span) {
  left = clamp(left, 0, Math.max(0, extent().whole - span));
  showTime(state.axis.ticks(left), state.axis.ticks(left + span));
}

/** Changes the length of the view by a factor. The point at this share of its width stays put. */
function zoom(factor, share = 0.5) {
  const { left, span, whole } = extent();
  const zoomed = Math.min(whole, Math.max(span * factor, SHORTEST_SPAN));
  showPositions(left + share * (span - zoomed), zoomed);
}

function pan(positions) {
  const { left, span } = extent();
  showPositions(left + positions, span);
}

/** Shows the day or week in which a time lies. */
function showUnit(unit, ticks) {
  const from = unit.floor(clamp(ticks, plan.firstTick, LAST_TICK - 1));
  showTime(from, from + unit.size, unit);
}

/** Moves on or back by the length of the view. */
function page(direction) {
  if (state.unit) showUnit(state.unit, state.from + direction * state.unit.size);
  else pan(direction * extent().span);
}

/** Moves or widens the view, if need be, until it holds the time between two ticks. */
function reveal(from, to) {
  if (from >= state.from && to <= state.to) return;
  const [left, right] = [state.axis.position(from), state.axis.position(to)];
  const span = Math.min(extent().whole, Math.max(extent().span, 1.1 * (right - left)));
  showPositions((left + right - span) / 2, span);
}

/** Scrolls to the first row that passes the test, unless it is in view. */
function revealRow(test) {
  const index = rows.findIndex(test);
  if (index === NONE || (drawing.y(index) > AXIS_HEIGHT && drawing.y(index) < drawing.height))
    return;
  scroller.scrollTop = drawing.tops[Math.max(0, index - 2)];
}

const revealJobRow = () =>
  revealRow((row) => row.operations.some((each) => jobOf[each] === state.job));

function chooseJob(job) {
  update({ job, operation: NONE, owner: null });
  reveal(jobStart(job), jobs.end[job]);
  revealJobRow();
  panel.scrollTop = 0;
}

function chooseOperation(operation) {
  update({ job: jobOf[operation], operation, owner: null });
  reveal(start[operation], end[operation]);
  revealRow((row) => row.operations.includes(operation));
}

function chooseOwner(view, owner) {
  if (view === jobView) return chooseJob(owner);
  update({ view, owner: { view, owner }, job: NONE, operation: NONE });
  revealRow((row) => row.owner === owner);
  panel.scrollTop = 0;
}

/** Finds the jobs that fit the search box and the filter. If only one does, it is chosen. */
function runSearch() {
  const query = search.value.trim();
  const fitting = new Set(query ? find(jobs, query) : allJobs);
  const found = jobsByUrgency.filter(
    (job) => fitting.has(job) && (isLate(job) || !onlyLate.checked),
  );
  update({ query, found, job: NONE, operation: NONE, owner: null });
  const findsOthers = views.some((view) => view !== jobView && find(view.table, query).length);
  if (query && found.length === 1 && !findsOthers) chooseJob(found[0]);
}

/** Chooses the job with exactly the name that was typed, or else the first thing in the panel. */
function acceptSearch() {
  const exact = state.found.find((job) => folded(jobs.name[job]) === folded(state.query));
  if (exact !== undefined) chooseJob(exact);
  else if (state.job === NONE && !state.owner) panel.querySelector("tr.choice")?.click();
}

function showEverything() {
  [search.value, onlyLate.checked] = ["", false];
  runSearch();
}
