// Where rows and times lie on a canvas, and the simple shapes that a chart is made of.

const FONT = "system-ui, Helvetica, Arial, sans-serif";
const AXIS_HEIGHT = dated ? 40 : 24;
const [MIN_ROW_HEIGHT, MAX_ROW_HEIGHT, OUTSIDE_ROW_HEIGHT] = [22, 46, 20];
const NARROW = 700;
const [LOAD_WIDTH, LATENESS_WIDTH] = [42, 62];
const textWidths = new Map();

/**
 * Returns where each row begins, and where the last one ends. Rows grow to fill this height, but
 * for those of outside work, whose long bars need no room for upright names.
 */
function rowTops(rows, height) {
  const outside = rows.filter((row) => row.owner === NONE).length;
  const share = (height - AXIS_HEIGHT - 1 - outside * OUTSIDE_ROW_HEIGHT) / (rows.length - outside);
  const usual = Math.floor(clamp(share, MIN_ROW_HEIGHT, MAX_ROW_HEIGHT));
  let top = 0;
  return [0, ...rows.map((row) => (top += row.owner === NONE ? OUTSIDE_ROW_HEIGHT : usual))];
}

/** The geometry of one picture: `state` is as in state.js, and `top` is how far it has scrolled. */
class Frame {
  constructor(canvas, state, { rows, width, height, tops, top, resolution, fontSizes }) {
    Object.assign(this, { state, view: state.view, rows, width, height, tops, top, fontSizes });
    [canvas.width, canvas.height] = [
      Math.round(width * resolution),
      Math.round(height * resolution),
    ];
    this.pen = canvas.getContext("2d");
    this.pen.scale(resolution, resolution);
    this.pen.textBaseline = "middle";
    // A printer gets the strokes and not the pixels, and would show those beyond the edge.
    this.pen.rect(0, 0, width, height);
    this.pen.clip();
    this.labels = this.view.table.labels[width < NARROW ? 0 : 1];
    this.figureWidth = this.view !== jobView ? LOAD_WIDTH : anyLate ? LATENESS_WIDTH : 0;
    this.left = this.nameWidth() + this.figureWidth + 20;
    this.bottom = Math.min(height, AXIS_HEIGHT + tops.at(-1) - top);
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
    return AXIS_HEIGHT + (this.tops[index] + this.tops[index + 1]) / 2 - this.top;
  }

  /** Returns the index of the row at a height, or the number of rows below the last. */
  indexAt(y) {
    const offset = y - AXIS_HEIGHT + this.top;
    return firstIndex(this.rows.length, (index) => this.tops[index + 1] > offset);
  }

  rowAt(y) {
    return y > AXIS_HEIGHT ? this.rows[this.indexAt(y)] : undefined;
  }

  /** Returns the rows that are in view, wholly or in part, each with its middle and its height. */
  rowsInView() {
    const stop = Math.min(this.indexAt(this.height - 1) + 1, this.rows.length);
    return range(this.indexAt(AXIS_HEIGHT), stop).map((index) => ({
      ...this.rows[index],
      y: this.y(index),
      height: this.tops[index + 1] - this.tops[index],
    }));
  }

  /** Returns the operation under the pointer, or else one within a few pixels of it. */
  operationAt(x, y) {
    const [row, ticks] = [this.rowAt(y), this.ticksAt(x)];
    if (!row || x < this.left) return undefined;
    const distance = (each) => Math.max(start[each] - ticks, ticks - this.view.end[each]);
    return operationsBetween(this.view, row, this.ticksAt(x - 4), this.ticksAt(x + 4)).sort(
      (a, b) => distance(a) - distance(b),
    )[0];
  }

  nameWidth() {
    const names = [
      ...this.labels,
      this.view === machineView && this.rows.at(-1)?.owner === NONE ? plan.words.outside : "",
    ];
    const longest = names.reduce((most, name) => Math.max(most, name.length), 0);
    const widths = names
      .filter((name) => name.length > longest - 3)
      .slice(0, 100)
      .map((name) => 12 * this.widthPerPixel(name));
    return clamp(Math.max(...widths) + 4, 16, 0.3 * this.width);
  }

  /** Returns the width of a text, for each pixel of the font's size. */
  widthPerPixel(text) {
    if (!textWidths.has(text)) {
      this.pen.font = `11px ${FONT}`;
      textWidths.set(text, this.pen.measureText(text).width / 11);
    }
    return textWidths.get(text);
  }

  box(x, y, width, height, colour) {
    this.pen.fillStyle = colour;
    this.pen.fillRect(x, y, width, height);
  }

  outline(x, y, width, height, colour, thickness = 1.5) {
    [this.pen.strokeStyle, this.pen.lineWidth] = [colour, thickness];
    this.pen.strokeRect(x, y, width, height);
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
