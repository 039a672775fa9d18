// The lists beside the chart, and the tooltip. Names reach the page only as text nodes.

const LISTED_AT_ONCE = 200;
const NOTES_PER_LINE = 3;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const link = (text, onclick, className = "") =>
  element("button", { className: `link ${className}`, onclick }, text);
const small = (text) => text && element("small", {}, text);
const noteLine = (table, index) =>
  notesOf(table, index)
    .slice(0, NOTES_PER_LINE)
    .map(([, text]) => text)
    .join(" · ");

/** Returns a list of [term, description], without those that have no description. */
function facts(pairs) {
  const lines = pairs.filter(([, value]) => value && value.length !== 0);
  return element(
    "dl",
    {},
    lines.flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]),
  );
}

/**
 * Returns a table with a row for each item. If `choose` is given, a click on a row calls it.
 * A long table grows on request.
 */
function list(headings, items, cellsOf, choose, current) {
  const body = element("tbody");
  const more = link("", addRows, "more");
  function addRows() {
    for (const item of items.slice(body.rows.length, body.rows.length + LISTED_AT_ONCE)) {
      const row = element(
        "tr",
        {},
        cellsOf(item).map((cell) => element("td", {}, cell)),
      );
      if (choose) Object.assign(row, { className: "choice", onclick: () => choose(item) });
      if (item === current) row.setAttribute("aria-current", true);
      body.append(row);
    }
    more.textContent = `${(items.length - body.rows.length).toLocaleString("en")} more`;
    more.hidden = body.rows.length === items.length;
  }
  addRows();
  const head = element(
    "thead",
    {},
    element(
      "tr",
      {},
      headings.map((text) => element("th", {}, text)),
    ),
  );
  return element("div", {}, element("table", {}, head, body), more);
}

function punctuality(job) {
  if (!hasDue(job)) return "";
  if (isLate(job))
    return element("b", { className: "late" }, `${lengthText(lateness(job), true)} late`);
  return lateness(job) ? `${lengthText(-lateness(job), true)} early` : "just on time";
}

const timesCell = (operation, until = end) => [
  momentText(start[operation]),
  small(`to ${endText(until[operation])}`),
];

/** Returns the jobs that were found, and any machines and workers whose names fit the query. */
function overview({ found, query }) {
  const resources = views
    .filter((view) => view !== jobView && query)
    .flatMap((view) => {
      const owners = find(view.table, query);
      const cellsOf = (owner) => [
        [link(ownerName(view, owner)), small(noteLine(view.table, owner))],
      ];
      return owners.length
        ? list([view.name], owners, cellsOf, (owner) => chooseOwner(view, owner))
        : [];
    });
  const cellsOf = (job) => [
    [link(jobs.name[job]), small(noteLine(jobs, job))],
    hasDue(job)
      ? [punctuality(job), small(`due ${endText(jobs.due[job])}`)]
      : endText(jobs.end[job]),
  ];
  const heading =
    found.length < allJobs.length
      ? `${found.length} of ${allJobs.length} ${plan.words.job}s`
      : jobView.name;
  const table = list([capitalised(plan.words.job), "Finish"], found, cellsOf, (job) =>
    chooseJob(job),
  );
  return [
    ...resources,
    element("h2", {}, heading),
    found.length ? table : element("p", {}, "None was found."),
  ];
}

/** Returns a job's dates, the jobs that it is joined to, and its steps. */
function jobDetails({ job, operation, arcs }) {
  const linked = (side) => {
    const others = new Set(arcs.map((arc) => jobOf[arc[side]]).filter((other) => other !== job));
    return [...others].map((other) =>
      element(
        "div",
        {},
        link(jobs.name[other], () => chooseJob(other)),
      ),
    );
  };
  const cellsOf = (each) => [
    [link(stepName(each)), small(notesOf(operations, each)[0]?.[1])],
    [machineName(each), small(workers.name[operations.worker[each]])],
    timesCell(each),
  ];
  const steps = operationsOf(job).sort((a, b) => start[a] - start[b]);
  return [
    element("h2", {}, jobs.name[job]),
    element("p", {}, punctuality(job)),
    facts([
      ["Due", hasDue(job) && endText(jobs.due[job])],
      ["Finish", endText(jobs.end[job])],
      ["Release", jobs.release[job] > 0 && momentText(jobs.release[job])],
      ["Weight", jobs.weight[job] !== 1 && String(jobs.weight[job])],
      ...notesOf(jobs, job),
      ["Needs", linked(0)],
      ["Needed by", linked(1)],
    ]),
    list(["Step", "Machine", "Time"], steps, cellsOf, chooseOperation, operation),
  ];
}

/** Returns a machine's or a worker's load, by week if there are dates, and its list of work. */
function ownerDetails({ owner: { view, owner } }) {
  const rows = rowsOf(view, owner);
  const isOpen = (each) => !plan.words.now || end[each] > plan.now;
  const work = rows
    .flatMap((row) => row.operations.filter(isOpen))
    .sort((a, b) => start[a] - start[b]);
  const other = (each) =>
    view === workerView ? machineName(each) : workers.name[operations.worker[each]];
  const cellsOf = (each) => [
    [
      link(jobs.name[jobOf[each]]),
      isLate(jobOf[each]) && element("b", { className: "late" }, " late"),
      small(noteLine(jobs, jobOf[each])),
    ],
    [stepName(each), small(other(each))],
    timesCell(each, view.end),
  ];
  const periods = [[plan.words.now ? "From now" : "Whole plan", 0, plan.makespan]];
  if (dated && plan.makespan < 200 * WEEK) {
    periods.push(
      ...marksBetween(weeks, 0, plan.makespan).map((monday) => [
        `Week of ${weeks.text(monday)}`,
        monday,
        monday + WEEK,
      ]),
    );
  }
  const loadCells = ([name, from, to]) => {
    const load = loadOf(view, rows[0], from, to);
    return [name, lengthText(load.busy), lengthText(load.open), loadText(load)];
  };
  return [
    element("h2", {}, ownerName(view, owner)),
    facts(notesOf(view.table, owner)),
    owner !== NONE && list(["", "Busy", "Open", "Load"], periods, loadCells),
    element("h3", {}, "Work in order"),
    list([capitalised(plan.words.job), "Step", "Time"], work, cellsOf, chooseOperation),
  ];
}

/** Returns what the panel shows in a state of the page. */
function panelContents(state) {
  if (state.job === NONE && !state.owner) return overview(state);
  const back = link(`‹ All ${plan.words.job}s`, showEverything, "navigation");
  return [back, ...(state.owner ? ownerDetails(state) : jobDetails(state))].filter(Boolean);
}

function tooltipContents(operation) {
  const job = jobOf[operation];
  const work = totalLength(stretchesOf(operation));
  const pause = end[operation] - start[operation] - work;
  const attended = operations.unattended[operation]
    ? `, until ${endText(workerEnd[operation])}`
    : "";
  return [
    element("b", {}, jobs.name[job]),
    element("small", {}, noteLine(jobs, job)),
    facts([
      ["Step", stepName(operation)],
      ...notesOf(operations, operation),
      ["Machine", machineName(operation)],
      [
        "Worker",
        operations.worker[operation] !== NONE &&
          workers.name[operations.worker[operation]] + attended,
      ],
      ["Start", momentText(start[operation]) + (operations.pinned[operation] ? ", pinned" : "")],
      ["End", endText(end[operation])],
      ["Work", lengthText(work)],
      ["Paused", pause > 0 && lengthText(pause)],
      ["Setup", operations.setup[operation] > 0 && lengthText(operations.setup[operation])],
      ["Critical", critical.has(operation) && "yes"],
      ["Due", hasDue(job) && [`${endText(jobs.due[job])}, `, punctuality(job)]],
    ]),
  ];
}
