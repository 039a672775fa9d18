// The plan's data, as `_data` in __init__.py lays it out, and what follows from it.
// Operations, jobs, machines and workers are numbers that index columns. Times are in ticks.

const plan = JSON.parse(document.getElementById("plan").textContent);
const { jobs, machines, workers, operations, colours } = plan;
const NONE = -1;

const range = (from, to) => Array.from({ length: to - from }, (_, offset) => from + offset);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

/** Returns the first index up to `count` that passes a test which all later ones pass too. */
function firstIndex(count, passes) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

// A column that is the same throughout arrives as that one number.
for (const [name, column] of Object.entries(operations)) {
  if (typeof column === "number") operations[name] = operations.start.map(() => column);
}
const { start } = operations;
const end = start.map((time, operation) => time + operations.length[operation]);
const workerEnd = end.map((time, operation) => time - operations.unattended[operation]);
const allJobs = range(0, jobs.name.length);
const jobOf = new Int32Array(start.length);
for (const job of allJobs) jobOf.fill(job, jobs.first[job], jobs.first[job + 1]);
const critical = new Set(plan.criticalPath);

/** The stretches of work, as [from, to], of each operation that pauses. */
const stretches = new Map();
for (const [operation, ...stretch] of operations.stretches) {
  if (!stretches.has(operation)) stretches.set(operation, []);
  stretches.get(operation).push(stretch);
}

const stretchesOf = (operation) => stretches.get(operation) ?? [[start[operation], end[operation]]];
const operationsOf = (job) => range(jobs.first[job], jobs.first[job + 1]);
const stepName = (operation) => operations.steps[operations.step[operation]];
const machineName = (operation) =>
  machines.name[operations.machine[operation]] ?? plan.words.outside;
const jobColour = (job) => colours.jobs[job % colours.jobs.length];
const hasDue = (job) => jobs.due[job] !== null;
const lateness = (job) => (hasDue(job) ? jobs.end[job] - jobs.due[job] : -Infinity);
const isLate = (job) => lateness(job) > 0;
const anyLate = allJobs.some(isLate);
const jobStart = (job) =>
  operationsOf(job).reduce((least, each) => Math.min(least, start[each]), Infinity);

/** Returns the pairs of operations [earlier, later] of which at least one is the job's. */
function arcsOf(job) {
  if (!plan.arcs)
    return operationsOf(job)
      .slice(1)
      .map((later) => [later - 1, later]);
  const [earlier, later] = plan.arcs;
  return earlier.flatMap((from, arc) =>
    jobOf[from] === job || jobOf[later[arc]] === job ? [[from, later[arc]]] : [],
  );
}

/** Returns the user's own columns for a job, an operation or a machine, as [title, text]. */
function notesOf(table, index) {
  return table.notes.map(([title, texts]) => [title, texts[index]]).filter(([, text]) => text);
}

/** Returns the parts of sorted stretches [from, to] that lie between two times. */
function between(sorted, from, to) {
  const first = firstIndex(sorted.length, (index) => sorted[index][1] > from);
  const stop = firstIndex(sorted.length, (index) => sorted[index][0] >= to);
  return sorted.slice(first, stop).map(([a, b]) => [Math.max(a, from), Math.min(b, to)]);
}

const totalLength = (spans) => spans.reduce((total, [from, to]) => total + to - from, 0);

/** Returns for how long a calendar is open between two times. */
const openTime = (calendar, from, to) =>
  to > from ? to - from - totalLength(between(plan.closed[calendar], from, to)) : 0;

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();

/**
 * Returns the jobs, machines or workers whose names hold every word of the query. If none do, their
 * notes are searched too. Notes come second because they may mention other jobs.
 */
function find(table, query) {
  const all = range(0, table.name.length);
  const notes = (index) => notesOf(table, index).map(([, text]) => text);
  table.foldedNames ??= table.name.map(folded);
  table.foldedTexts ??= all.map((index) => folded([table.name[index], ...notes(index)].join(" ")));
  const words = folded(query).split(/\s+/);
  const fits = (texts) => all.filter((index) => words.every((word) => texts[index].includes(word)));
  const named = fits(table.foldedNames);
  return named.length ? named : fits(table.foldedTexts);
}
