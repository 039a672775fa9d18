// Draws rows of a view on a canvas, for the screen or for a sheet of paper. The work depends on
// what is in view, not on the size of the plan.

const FONT = "system-ui, Helvetica, Arial, sans-serif";
const AXIS_HEIGHT = dated ? 40 : 24;
const [MIN_ROW_HEIGHT, MAX_ROW_HEIGHT] = [22, 46];
const NARROW = 700;
const [LOAD_WIDTH, LATENESS_WIDTH] = [42, 62];
const [MARKED_WIDTH, UNMARKED_OPACITY] = [5, 0.3];

/** The geometry of one picture: `state` is as in main.js, and `top` is how far it has scrolled. */
class Drawing {
  constructor(canvas, state, { rows, width, height, rowHeight, top, resolution }) {
    Object.assign(this, { state, view: state.view, rows, width, height, rowHeight, top });
    [canvas.width, canvas.height] = [Math.round(width * resolution), Math.round(height * resolution)];
    this.pen = canvas.getContext("2d");
    this.pen.scale(resolution, resolution);
    this.pen.textBaseline = "middle";
    // A printer gets the strokes and not the pixels, and would show those beyond the edge.
    this.pen.rect(0, 0, width, height);
    this.pen.clip();
    this.labels = this.view.table.labels[width < NARROW ? 0 : 1];
    this.figureWidth = this.view !== jobView ? LOAD_WIDTH : anyLate ? LATENESS_WIDTH : 0;
    this.left = this.nameWidth() + this.figureWidth + 20;
    this.bottom = Math.min(height, this.y(rows.length - 0.5));
    this.origin = state.axis.position(state.from);
    this.scale = (width - this.left - 8) / (state.axis.position(state.to) - this.origin);
  }

  exactX(ticks) {
    return this.left + (this.state.axis.position(ticks) - this.origin) * this.scale;
  }

  /** Keeps close to the canvas, which loses precision far outside its edges. */
  x(ticks) {
    return clamp(this.exactX(ticks), -100, this.width + 100);
  }

  ticksAt(x) {
    return this.state.axis.ticks(this.origin + (x - this.left) / this.scale);
  }

  /** Returns the height of a row's middle. */
  y(index) {
    return AXIS_HEIGHT + (index + 0.5) * this.rowHeight - this.top;
  }

  rowAt(y) {
    return y > AXIS_HEIGHT ? this.rows[Math.floor((y - AXIS_HEIGHT + this.top) / this.rowHeight)] : undefined;
  }

  /** Returns the operation under the pointer, or else one within a few pixels of it. */
  operationAt(x, y) {
    const [row, ticks] = [this.rowAt(y), this.ticksAt(x)];
    if (!row || x < this.left) return undefined;
    const distance = (each) => Math.max(start[each] - ticks, ticks - this.view.end[each]);
    return operationsBetween(this.view, row, this.ticksAt(x - 4), this.ticksAt(x + 4)).sort((a, b) => distance(a) - distance(b))[0];
  }

  nameWidth() {
    const names = [...this.labels, this.view === machineView && this.rows.at(-1)?.owner === NONE ? plan.words.outside : ""];
    const longest = names.reduce((most, name) => Math.max(most, name.length), 0);
    this.pen.font = `12px ${FONT}`;
    const widths = names.filter((name) => name.length > longest - 3).slice(0, 100).map((name) => this.pen.measureText(name).width);
    return clamp(Math.max(...widths) + 4, 16, 0.3 * this.width);
  }

  draw() {
    const first = Math.floor(this.top / this.rowHeight);
    const stop = Math.min(this.rows.length, Math.ceil((this.top + this.height - AXIS_HEIGHT) / this.rowHeight));
    const shown = range(Math.min(first, stop), stop).map((index) => [this.rows[index], this.y(index)]);
    const units = axisUnits((this.width - this.left) / (this.state.to - this.state.from), this.state.to);
    this.box(0, 0, this.width, this.height, "white");
    for (const [row, y] of shown) this.drawBackground(row, y);
    this.drawGrid(units[0]);
    for (const [row, y] of shown) this.drawOperations(row, y);
    this.drawLinks();
    for (const [row, y] of shown) this.drawMarks(row, y);
    this.box(0, 0, this.left, this.height, "white");
    for (const [row, y] of shown) this.drawName(row, y);
    this.drawAxis(units);
    if (plan.frozenUntil) this.drawMoment(plan.frozenUntil, "Frozen until here", colours.muted);
    const { job } = this.state;
    if (job !== NONE && hasDue(job)) this.drawMoment(jobs.due[job], "Due", isLate(job) ? colours.late : colours.ink);
  }

  /** Draws setups, and then closed hours, which hide the part of a setup that waits for a shift. */
  drawBackground(row, y) {
    const { view, rowHeight, state } = this;
    if (state.owner?.view === view && state.owner.owner === row.owner) this.box(0, y - rowHeight / 2, this.width, rowHeight, "#e3effa");
    for (const operation of operationsBetween(view, row, state.from, state.to)) {
      const lead = leadOf(view, operation);
      if (lead * this.scale > 0.2) this.span(start[operation] - lead, start[operation], y, 0.3 * rowHeight, this.isDimmed(operation) ? colours.faint : colours.setup);
    }
    const closed = plan.closed[view.table.calendar?.[row.owner]] ?? plan.shopClosed;
    for (const [from, to] of between(closed, state.from, this.ticksAt(this.width))) {
      this.span(from, to, y, rowHeight, colours.closed);
    }
    this.span(0, view.table.available?.[row.owner] ?? 0, y, rowHeight, colours.closed);
    if (!row.lane) this.box(0, y - rowHeight / 2, this.width, 1, colours.faint);
  }

  /** Returns the marks of the axis that are in view, without times of day that have been shrunk. */
  marks(unit) {
    const { from, to, axis } = this.state;
    return marksBetween(unit, from, to).filter((mark) => (dated && unit.size >= DAY) || !axis.isShrunk(mark));
  }

  drawGrid(unit) {
    for (const mark of this.marks(unit)) this.box(Math.round(this.x(mark)), 0, 1, this.bottom, "#1f29330f");
  }

  isDimmed(operation) {
    return this.state.marked !== null && !this.state.marked.has(jobOf[operation]);
  }

  /** Draws the dimmed bars first, so that those of the marked jobs lie on top. */
  drawOperations(row, y) {
    const shown = operationsBetween(this.view, row, this.state.from, this.ticksAt(this.width));
    for (const dimmed of [true, false]) {
      this.pen.globalAlpha = dimmed ? UNMARKED_OPACITY : 1;
      let covered = -Infinity;
      for (const operation of shown) {
        // Of many bars that fall on one pixel, one is enough.
        const right = this.x(this.view.end[operation]);
        if (this.isDimmed(operation) !== dimmed || right < covered + 1) continue;
        this.drawBar(operation, y);
        covered = right;
      }
    }
  }

  drawBar(operation, y) {
    const { pen, state } = this;
    const [job, height, stop] = [jobOf[operation], this.rowHeight - 7, this.view.end[operation]];
    const left = this.x(start[operation]);
    const standsOut = state.marked?.has(job);
    const colour = this.view === jobView ? jobColour(operations.machine[operation] + 1) : jobColour(job);
    let [widest, pausedSince] = [[0, -1], start[operation]];
    for (const [from, to] of stretchesOf(operation)) {
      if (from > stop || (from === stop && from > start[operation])) break;
      this.span(pausedSince, from, y, 1, colours.muted);
      pausedSince = to;
      const x = Math.max(this.x(from), this.left - MARKED_WIDTH);
      const full = Math.min(this.x(Math.min(to, stop)), this.width + MARKED_WIDTH) - x;
      if (full < 0) continue;
      const width = Math.max(full > 3 && to >= stop ? full - 1 : full, standsOut ? MARKED_WIDTH : 1.5);
      this.box(x, y - height / 2, width, height, colour);
      if (isLate(job) && this.view !== jobView) this.box(x, y + height / 2 - 4, width, 4, colours.late);
      if (standsOut || critical.has(operation)) {
        pen.strokeStyle = operation === state.operation ? colours.accent : standsOut ? colours.ink : colours.late;
        pen.lineWidth = operation === state.operation ? 3 : 1.5;
        pen.strokeRect(x, y - height / 2, width, height);
      }
      if (width > widest[1]) widest = [x, width];
    }
    if (operations.pinned[operation]) this.shape(colours.ink, [left, y - height / 2], [left + 7, y - height / 2], [left, y - height / 2 + 7]);
    this.drawBarLabel(operation, ...widest, y, height);
  }

  /** Writes the longest name that fits in a bar, upright if it does not fit level. */
  drawBarLabel(operation, x, width, y, height) {
    if (width < 8) return;
    const { pen } = this;
    const [job, machine] = [jobOf[operation], operations.machine[operation]];
    const [table, owner] = this.view === jobView ? [machines, machine] : [jobs, job];
    const names = [table.name, table.labels[0], table.tag].map((column) => column[owner] ?? plan.words.outside);
    const other = this.view === workerView ? machineName(operation) : stepName(operation);
    const fits = (room) => (text) => text.length < room / 3 && pen.measureText(text).width <= room;
    let level, text;
    for (const size of width < 12 ? [9] : [11, 9]) {
      pen.font = `${size}px ${FONT}`;
      level = [`${names[0]} · ${other}`].find(fits(width - 30)) ?? names.find(fits(width - 3));
      text = level ?? names.find(fits(height - 2));
      if (text) break;
    }
    if (!text) return;
    pen.save();
    pen.translate(x + width / 2, y);
    if (!level) pen.rotate(-Math.PI / 2);
    this.text(text, 0, 0, colours.ink, "center");
    pen.restore();
  }

  /** Joins the steps of the chosen job, and of the jobs that it needs or that need it. */
  drawLinks() {
    const { pen, state } = this;
    if (state.job === NONE) return;
    const linked = new Set(state.arcs.flat());
    const heights = new Map();
    this.rows.forEach((row, index) => row.operations.forEach((each) => linked.has(each) && heights.set(each, this.y(index))));
    pen.beginPath();
    for (const [earlier, later] of state.arcs.filter((arc) => arc.every((each) => heights.has(each)))) {
      pen.moveTo(this.exactX(this.view.end[earlier]), heights.get(earlier));
      pen.lineTo(this.exactX(start[later]), heights.get(later));
    }
    [pen.strokeStyle, pen.lineWidth] = [colours.muted, 1];
    pen.stroke();
  }

  /** Draws a job's due date, and arrows towards the chosen job's steps that are out of view. */
  drawMarks(row, y) {
    const { state, view, left, width } = this;
    if (view === jobView && !row.lane && hasDue(row.owner)) {
      const [x, colour] = [this.x(jobs.due[row.owner]), isLate(row.owner) ? colours.late : colours.ink];
      if (isLate(row.owner)) this.span(jobs.due[row.owner], jobs.end[row.owner], y + this.rowHeight / 2 - 2, 2, colour);
      this.shape(colour, [x, y - 7], [x + 5, y], [x, y + 7], [x - 5, y]);
    }
    const own = state.job === NONE ? [] : row.operations.filter((each) => jobOf[each] === state.job);
    if (own.some((each) => view.end[each] < state.from)) this.shape(colours.accent, [left + 1, y], [left + 10, y - 6], [left + 10, y + 6]);
    if (own.some((each) => this.x(start[each]) > width)) this.shape(colours.accent, [width - 1, y], [width - 10, y - 6], [width - 10, y + 6]);
  }

  /** Writes a row's name, and beside it a job's lateness or the load during the time in view. */
  drawName(row, y) {
    if (row.lane) return;
    const { view, left, state } = this;
    const right = left - 8;
    const chosen = state.job !== NONE && row.operations.some((each) => jobOf[each] === state.job);
    this.box(0, y - this.rowHeight / 2, left, 1, colours.faint);
    this.pen.font = `${chosen ? "bold " : ""}12px ${FONT}`;
    const room = right - 12 - this.figureWidth;
    this.text(this.labels[row.owner] ?? plan.words.outside, 14, y, colours.ink, "left", room);
    this.pen.font = `11px ${FONT}`;
    if (view === jobView) {
      if (isLate(row.owner)) this.text(`+${lengthText(lateness(row.owner), true).replace(/ h .*/, " h")}`, right, y, colours.late, "right", LATENESS_WIDTH - 6);
    } else if (row.owner !== NONE) {
      const load = loadOf(view, row, state.from, state.to);
      this.text(loadText(load), right, y - 3, colours.muted, "right");
      this.box(right - 36, y + 4, 36, 3, colours.faint);
      this.box(right - 36, y + 4, 36 * Math.min(1, load.busy / load.open || 0), 3, colours.accent);
    }
  }

  drawAxis([lower, upper]) {
    const { left, state, pen } = this;
    this.box(0, 0, this.width, AXIS_HEIGHT, "white");
    this.box(0, AXIS_HEIGHT, this.width, 1, colours.muted);
    pen.font = `11px ${FONT}`;
    if (this.view !== jobView) this.text("Load", left - 8, AXIS_HEIGHT - 10, colours.muted, "right");
    for (const [unit, y] of [[lower, AXIS_HEIGHT - 10], ...(upper ? [[upper, 11]] : [])]) {
      pen.font = `${unit === upper ? "bold 12" : 11}px ${FONT}`;
      const marks = this.marks(unit);
      marks.forEach((mark, index) => {
        // The name of a day or a month that began earlier stays at the left edge.
        const [x, text] = [Math.max(left, Math.round(this.x(mark))), unit.text(mark)];
        const room = (index + 1 < marks.length ? this.x(marks[index + 1]) : this.width) - x;
        if (mark >= state.from) this.box(x, y - 8, 1, AXIS_HEIGHT - y + 8, "#b8c2cc");
        const isNamed = mark >= state.from || (dated && unit.size >= DAY);
        if (isNamed && pen.measureText(text).width + 4 <= room) this.text(text, x + 3, y, colours.ink);
      });
    }
  }

  /** Draws a dashed line through all rows, with a caption. */
  drawMoment(ticks, caption, colour) {
    const { pen } = this;
    const x = this.x(ticks);
    if (x < this.left || x > this.width) return;
    for (let y = AXIS_HEIGHT; y < this.bottom; y += 8) this.box(x - 0.75, y, 1.5, 5, colour);
    pen.font = `bold 11px ${FONT}`;
    const width = pen.measureText(caption).width + 8;
    const left = clamp(x - width / 2, this.left, this.width - width);
    const top = Math.min(this.bottom, this.height - 16);
    this.box(left, top, width, 16, colour);
    this.text(caption, left + 4, top + 8, "white");
  }

  box(x, y, width, height, colour) {
    this.pen.fillStyle = colour;
    this.pen.fillRect(x, y, width, height);
  }

  span(from, to, y, height, colour) {
    this.box(this.x(from), y - height / 2, this.x(to) - this.x(from), height, colour);
  }

  shape(colour, ...corners) {
    this.pen.beginPath();
    for (const corner of corners) this.pen.lineTo(...corner);
    this.pen.fillStyle = colour;
    this.pen.fill();
  }

  text(text, x, y, colour, align = "left", maxWidth = undefined) {
    [this.pen.fillStyle, this.pen.textAlign] = [colour, align];
    this.pen.fillText(text, x, y, maxWidth);
  }
}
