// Draws rows of a view on a canvas, for the screen or for a sheet of paper. The work depends on
// what is in view, not on the size of the plan.

const [THINNEST_BAR, MARKED_WIDTH] = [1.5, 5];
const UNMARKED_OPACITY = 0.3;

class Drawing extends Frame {
  draw() {
    const { from, to, job } = this.state;
    const shown = this.rowsInView();
    // Shrunk hours have no marks, so the marks get more room than an even axis would give them.
    const units = axisUnits(Math.sqrt((this.scale * (this.width - this.left)) / (to - from)), to);
    this.box(0, 0, this.width, this.height, "white");
    for (const row of shown) this.drawBackground(row);
    this.drawGrid(units[0]);
    for (const row of shown) this.drawOperations(row);
    this.drawLinks();
    for (const row of shown) this.drawMarks(row);
    this.box(0, 0, this.left, this.height, "white");
    for (const row of shown) this.drawName(row);
    this.drawAxis(units);
    if (plan.words.now) this.drawMoment(plan.now, plan.words.now, colours.muted);
    if (job !== NONE && hasDue(job))
      this.drawMoment(jobs.due[job], "Due", isLate(job) ? colours.late : colours.ink);
  }

  /** Draws setups, and then closed hours, which hide the part of a setup that waits for a shift. */
  drawBackground(row) {
    const { y, height } = row;
    const { view, state } = this;
    if (state.owner?.view === view && state.owner.owner === row.owner)
      this.box(0, y - height / 2, this.width, height, "#e3effa");
    for (const operation of operationsBetween(view, row, state.from, state.to)) {
      const lead = leadOf(view, operation);
      if (lead * this.scale < 0.2) continue;
      const colour = this.isDimmed(operation) ? colours.faint : colours.setup;
      this.span(start[operation] - lead, start[operation], y, 0.3 * height, colour);
    }
    const closed = plan.closed[view.table.calendar?.[row.owner]] ?? plan.offHours;
    for (const [from, to] of between(closed, state.from, this.ticksAt(this.width))) {
      this.span(from, to, y, height, colours.closed);
    }
    this.span(0, view.table.available?.[row.owner] ?? 0, y, height, colours.closed);
    if (!row.lane) this.box(0, y - height / 2, this.width, 1, colours.faint);
  }

  /** Returns the marks of the axis that are in view, without times of day that have been shrunk. */
  marks(unit) {
    const { from, to, axis } = this.state;
    return marksBetween(unit, from, to).filter(
      (mark) => !dated || unit.size >= DAY || !axis.isShrunk(mark),
    );
  }

  drawGrid(unit) {
    for (const mark of this.marks(unit))
      this.box(Math.round(this.x(mark)), 0, 1, this.bottom, "#1f29330f");
  }

  /** Whether an operation is drawn pale: other jobs stand out, or else it is over. */
  isDimmed(operation) {
    const { marked } = this.state;
    if (marked) return !marked.has(jobOf[operation]);
    return plan.words.now !== "" && end[operation] <= plan.now;
  }

  /** Draws the dimmed bars first, so that those of the marked jobs lie on top. */
  drawOperations(row) {
    const shown = operationsBetween(this.view, row, this.state.from, this.ticksAt(this.width));
    for (const dimmed of [true, false]) {
      this.pen.globalAlpha = dimmed ? UNMARKED_OPACITY : 1;
      let covered = -Infinity;
      for (const operation of shown) {
        if (this.isDimmed(operation) !== dimmed) continue;
        // Of many bars that fall on one pixel, one is enough.
        const right = this.x(this.view.end[operation]);
        if (Math.abs(right - covered) < THINNEST_BAR && !critical.has(operation)) continue;
        this.drawBar(operation, row);
        covered = right;
      }
    }
  }

  drawBar(operation, row) {
    const { state } = this;
    const [job, stop] = [jobOf[operation], this.view.end[operation]];
    const [y, height] = [row.y, row.height - 6];
    const [left, top] = [this.x(start[operation]), y - height / 2];
    const showsLate = isLate(job) && this.view !== jobView;
    const standsOut = state.marked?.has(job);
    const colour =
      this.view === jobView ? jobColour(operations.machine[operation] + 1) : jobColour(job);
    let [widest, pausedSince] = [[0, -1], start[operation]];
    for (const [from, to] of stretchesOf(operation)) {
      if (from > stop || (from === stop && from > start[operation])) break;
      if (from > pausedSince) this.span(pausedSince, from, y, 1, colours.muted);
      pausedSince = to;
      const x = Math.max(this.x(from), this.left - 1);
      const full = Math.min(this.x(Math.min(to, stop)), this.width + 1) - x;
      if (full < 0) continue;
      const gap = full > 3 && to >= stop ? 1 : 0; // sets the bar off from the next one
      const width = Math.max(full - gap, standsOut ? MARKED_WIDTH : THINNEST_BAR);
      this.box(x, top, width, height, colour);
      if (showsLate) this.box(x, top + height - 4, width, 4, colours.late);
      if (operation === state.operation) this.outline(x, top, width, height, colours.accent, 3);
      else if (standsOut) this.outline(x, top, width, height, colours.ink);
      else if (critical.has(operation)) this.outline(x, top, width, height, colours.late);
      if (width > widest[1]) widest = [x, width];
    }
    if (operations.pinned[operation]) {
      this.shape(colours.ink, [left, top], [left + 7, top], [left, top + 7]);
    }
    this.drawBarLabel(operation, ...widest, showsLate ? y - 1.5 : y, height);
  }

  /** Writes the longest name that fits in a bar, upright if it does not fit level. */
  drawBarLabel(operation, x, width, y, height) {
    if (width < this.fontSizes.at(-1) - 1) return;
    const { pen } = this;
    const [job, machine] = [jobOf[operation], operations.machine[operation]];
    const [table, owner] = this.view === jobView ? [machines, machine] : [jobs, job];
    const names = [table.name, table.labels[0], table.tag].map(
      (column) => column[owner] ?? plan.words.outside,
    );
    const other = this.view === workerView ? machineName(operation) : stepName(operation);
    let level, text, size;
    for (size of this.fontSizes.filter((each) => each - 1 <= width)) {
      const fits = (room) => (name) => size * this.widthPerPixel(name) <= room;
      level = [`${names[0]} · ${other}`].find(fits(width - 30)) ?? names.find(fits(width - 3));
      text = level ?? names.find(fits(height - 2));
      if (text) break;
    }
    if (!text) return;
    pen.font = `${size}px ${FONT}`;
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
    this.rows.forEach((row, index) =>
      row.operations.forEach((each) => linked.has(each) && heights.set(each, this.y(index))),
    );
    pen.beginPath();
    for (const [earlier, later] of state.arcs) {
      if (!heights.has(earlier) || !heights.has(later)) continue;
      pen.moveTo(this.exactX(this.view.end[earlier]), heights.get(earlier));
      pen.lineTo(this.exactX(start[later]), heights.get(later));
    }
    [pen.strokeStyle, pen.lineWidth] = [`${colours.muted}a0`, 1];
    pen.stroke();
  }

  /** Draws a job's due date, and arrows towards the chosen job's steps that are out of view. */
  drawMarks(row) {
    const { y } = row;
    const { state, view, left, width } = this;
    if (view === jobView && !row.lane && hasDue(row.owner)) {
      const [x, colour] = [
        this.x(jobs.due[row.owner]),
        isLate(row.owner) ? colours.late : colours.ink,
      ];
      if (isLate(row.owner))
        this.span(jobs.due[row.owner], jobs.end[row.owner], y + row.height / 2 - 2, 2, colour);
      this.shape(colour, [x, y - 7], [x + 5, y], [x, y + 7], [x - 5, y]);
    }
    const own =
      state.job === NONE ? [] : row.operations.filter((each) => jobOf[each] === state.job);
    if (own.some((each) => view.end[each] < state.from))
      this.shape(colours.accent, [left + 1, y], [left + 10, y - 6], [left + 10, y + 6]);
    if (own.some((each) => this.x(start[each]) > width))
      this.shape(colours.accent, [width - 1, y], [width - 10, y - 6], [width - 10, y + 6]);
  }

  /** Writes a row's name, and beside it a job's lateness or the load during the time in view. */
  drawName(row) {
    const { y } = row;
    if (row.lane) return;
    const { view, left, state } = this;
    const right = left - 8;
    const chosen = state.job !== NONE && row.operations.some((each) => jobOf[each] === state.job);
    this.box(0, y - row.height / 2, left, 1, colours.faint);
    this.pen.font = `${chosen ? "bold " : ""}12px ${FONT}`;
    const room = right - 12 - this.figureWidth;
    this.text(this.labels[row.owner] ?? plan.words.outside, 14, y, colours.ink, "left", room);
    this.pen.font = `11px ${FONT}`;
    if (view === jobView) {
      if (!isLate(row.owner)) return;
      const withoutMinutes = lengthText(lateness(row.owner), true).replace(/ h .*/, " h");
      this.text(`+${withoutMinutes}`, right, y, colours.late, "right", LATENESS_WIDTH - 6);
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
    if (this.view !== jobView)
      this.text("Load", left - 8, AXIS_HEIGHT - 10, colours.muted, "right");
    for (const [unit, y] of [[lower, AXIS_HEIGHT - 10], ...(upper ? [[upper, 11]] : [])]) {
      pen.font = `${unit === upper ? "bold 12" : 11}px ${FONT}`;
      const marks = this.marks(unit);
      marks.forEach((mark, index) => {
        // The name of a day or a month that began earlier stays at the left edge.
        const [x, text] = [Math.max(left, Math.round(this.x(mark))), unit.text(mark)];
        const room = (index + 1 < marks.length ? this.x(marks[index + 1]) : this.width) - x;
        if (mark >= state.from) this.box(x, y - 8, 1, AXIS_HEIGHT - y + 8, "#b8c2cc");
        const isNamed = mark >= state.from || (dated && unit.size >= DAY);
        if (isNamed && pen.measureText(text).width + 4 <= room)
          this.text(text, x + 3, y, colours.ink);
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
}
