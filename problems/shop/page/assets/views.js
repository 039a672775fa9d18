// The three ways to arrange the operations in rows: by machine, by job and by worker.
//
// A row belongs to an `owner`, which indexes the view's `table`, and has its `operations` in order
// of time. An owner whose planned operations overlap has several rows, one for each `lane`.

/** Returns a function that computes its value when it is first called. */
function once(compute) {
  let value;
  return () => (value ??= compute());
}

function arrange(owners, ownerOf, laneOf = () => 0) {
  const lanes = new Map(owners.map((owner) => [owner, [[]]]));
  start.forEach((_, operation) => {
    const own = lanes.get(ownerOf[operation]);
    if (own) (own[laneOf(operation)] ??= []).push(operation);
  });
  const inTime = (a, b) => start[a] - start[b] || end[a] - end[b];
  return owners.flatMap((owner) =>
    lanes.get(owner).map((own, lane) => {
      // What was done in the past may overlap, so a search by time goes by the latest end so far.
      let latest = -Infinity;
      const latestEnds = own.sort(inTime).map((each) => (latest = Math.max(latest, end[each])));
      return { owner, lane, operations: own, latestEnds };
    }),
  );
}

/** Returns the machines or workers in the user's order, or by number if only that differs. */
function inOrder({ name }) {
  const all = range(0, name.length);
  const areNumbered = new Set(name.map((each) => each.replace(/\d+/, ""))).size === 1;
  const { compare } = new Intl.Collator("en", { numeric: true });
  return areNumbered ? all.sort((a, b) => compare(name[a], name[b])) : all;
}

/** The jobs as lists show them: the latest first, and those without a due date last. */
const jobsByUrgency = [...allJobs].sort((a, b) => lateness(b) - lateness(a) || a - b);

const machineView = {
  name: "Machines",
  table: machines,
  end,
  rows: once(() => {
    const owners = [...inOrder(machines), ...(operations.machine.includes(NONE) ? [NONE] : [])];
    return arrange(owners, operations.machine, (operation) => operations.outsideLane[operation]);
  }),
};
const jobView = {
  name: `${capitalised(plan.words.job)}s`,
  table: jobs,
  end,
  rows: once(() => arrange(jobsByUrgency, jobOf, (operation) => operations.jobLane[operation])),
};
const workerView = {
  name: "Workers",
  table: workers,
  end: workerEnd,
  rows: once(() => arrange(inOrder(workers), operations.worker)),
};
const views = [machineView, jobView, ...(workers.name.length ? [workerView] : [])];

const ownerName = (view, owner) => view.table.name[owner] ?? plan.words.outside;
const rowsOf = (view, owner) => view.rows().filter((row) => row.owner === owner);
const leadOf = (view, operation) => (view === machineView ? operations.setupLead[operation] : 0);

/** Returns the operations of a row that lie between two times, with their setups. */
function operationsBetween(view, row, from, to) {
  const own = row.operations;
  const first = firstIndex(own.length, (index) => row.latestEnds[index] >= from);
  const stop = firstIndex(own.length, (index) => start[own[index]] - leadOf(view, own[index]) > to);
  return own.slice(first, stop).filter((operation) => view.end[operation] >= from);
}

/** Returns how long a machine or worker is busy and open between two times, from now on. */
function loadOf(view, row, from, to) {
  [from, to] = [
    Math.max(from, plan.now, view.table.available[row.owner]),
    Math.min(to, plan.makespan),
  ];
  const calendar = view.table.calendar[row.owner];
  if (from >= to) return { busy: 0, open: 0 };
  let busy = 0;
  for (const operation of operationsBetween(view, row, from, to)) {
    const [begin, stop] = [start[operation], Math.min(to, view.end[operation])];
    const isWhole = !stretches.has(operation) && !leadOf(view, operation);
    if (isWhole) {
      busy += stop - Math.max(from, begin);
      continue;
    }
    busy += openTime(
      calendar,
      Math.max(from, begin - leadOf(view, operation)),
      Math.min(to, begin),
    );
    busy += totalLength(between(stretchesOf(operation), from, Math.max(from, stop)));
  }
  return { busy, open: openTime(calendar, from, to) };
}

const loadText = ({ busy, open }) => (open ? `${Math.round((100 * busy) / open)}%` : "–");
