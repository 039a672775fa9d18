// Times in words, and the marks of the time axis. With dates, a tick is a minute of local time.
// It is handled as if it were UTC, so that the reader's own time zone cannot move it.

const dated = plan.origin !== null;
const [MINUTE_MS, HOUR, DAY, WEEK] = [60_000, 60, 1440, 10_080];

const toDate = (ticks) => new Date(plan.origin + ticks * MINUTE_MS);
const toTicks = (milliseconds) => (milliseconds - plan.origin) / MINUTE_MS;

function dateFormat(options) {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
  return (ticks) => format.format(toDate(ticks)).replace(",", "");
}

const clockText = dateFormat({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const dayText = dateFormat({ weekday: "short", day: "numeric", month: "short" });
const yearText = dateFormat({ year: "numeric" });
const numberFormat = new Intl.NumberFormat("en", {
  maximumFractionDigits: 15,
  maximumSignificantDigits: 15,
});
const numberText = (ticks) => numberFormat.format(ticks / 10 ** plan.decimals);

/** Returns a point in time. The year is given only if it is not that of the plan's start. */
function momentText(ticks) {
  if (!dated) return numberText(ticks);
  const year = yearText(ticks) === yearText(0) ? "" : ` ${yearText(ticks)}`;
  return `${dayText(ticks)}${year} ${clockText(ticks)}`;
}

/** Returns the time at which something ends. Midnight is 24:00 of the day before. */
function endText(ticks) {
  return dated && clockText(ticks) === "00:00"
    ? momentText(ticks - DAY).replace("00:00", "24:00")
    : momentText(ticks);
}

/** Returns a length of time, in hours and minutes. Elapsed time may count whole days instead. */
function lengthText(ticks, inDays = false) {
  if (!dated) return numberText(ticks);
  const hours = Math.floor(ticks / HOUR);
  const parts =
    inDays && ticks >= DAY
      ? { d: Math.floor(ticks / DAY), h: hours % 24 }
      : { h: hours, min: Math.round(ticks % HOUR) };
  return (
    Object.entries(parts)
      .flatMap(([unit, count]) => (count ? `${count} ${unit}` : []))
      .join(" ") || "0 min"
  );
}

// A position on the axis is a time, less what has been saved by shrinking closed hours before it.

const SHRUNK_TO = 0.1;

/** Returns functions between ticks and positions, for an axis on which these stretches shrink. */
function timeAxis(shrunk) {
  const ticks = [plan.firstTick, ...shrunk.flat()];
  const slope = (index) => (index % 2 ? SHRUNK_TO : 1);
  const positions = [0];
  for (let index = 1; index < ticks.length; index++) {
    positions.push(positions[index - 1] + (ticks[index] - ticks[index - 1]) * slope(index - 1));
  }
  const piece = (edges, value) =>
    Math.max(0, firstIndex(edges.length, (index) => edges[index] > value) - 1);
  return {
    position: (time, index = piece(ticks, time)) =>
      positions[index] + (time - ticks[index]) * slope(index),
    ticks: (position, index = piece(positions, position)) =>
      ticks[index] + (position - positions[index]) / slope(index),
    isShrunk: (time) => piece(ticks, time) % 2 === 1,
  };
}

// A unit of the axis has its usual `size` in ticks, the `floor` of a time and a `text` for its mark.

function evenUnit(size, text, offset = 0) {
  return { size, text, floor: (ticks) => Math.floor((ticks - offset) / size) * size + offset };
}

function monthsUnit(months, text) {
  const floor = (ticks) => {
    const date = toDate(ticks);
    return toTicks(
      Date.UTC(date.getUTCFullYear(), date.getUTCMonth() - (date.getUTCMonth() % months)),
    );
  };
  return { size: months * 30.5 * DAY, text, floor };
}

const A_MONDAY = toTicks(Date.UTC(2001, 0, 1));
const days = evenUnit(DAY, dayText, A_MONDAY);
const weeks = evenUnit(WEEK, dateFormat({ day: "numeric", month: "short" }), A_MONDAY);
const months = monthsUnit(1, dateFormat({ month: "long", year: "numeric" }));
const years = monthsUnit(12, yearText);
const dayNumber = dateFormat({ day: "numeric" });

/** The ways to mark an axis of dates, finest first: [unit, least pixels for one, the unit above]. */
const DATE_SCALES = [
  ...[1, 5, 15, 30, 60, 120, 180, 360].map((size) => [
    evenUnit(size, clockText, A_MONDAY),
    40,
    days,
  ]),
  [{ ...days, text: dateFormat({ weekday: "short", day: "numeric" }) }, 46, months],
  [{ ...days, text: dayNumber }, 18, months],
  [weeks, 46, months],
  [{ ...weeks, text: dayNumber }, 18, months],
  [monthsUnit(1, dateFormat({ month: "short" })), 32, years],
];

/** Returns the units for the lower and, if it has one, the upper line of an axis. */
function axisUnits(pixelsPerTick, lastTick) {
  if (dated) {
    const scale = DATE_SCALES.find(([unit, pixels]) => unit.size * pixelsPerTick >= pixels);
    if (scale) return [scale[0], scale[2]];
  }
  const least = Math.max(1, (40 + 7 * numberText(Math.round(lastTick)).length) / pixelsPerTick);
  const power = 10 ** Math.floor(Math.log10(least));
  const size = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  return [evenUnit(size, dated ? dateFormat({ month: "short", year: "numeric" }) : numberText)];
}

/** Returns the beginnings of the units that lie between two times, wholly or in part. */
function marksBetween(unit, from, to) {
  const marks = [];
  for (let mark = unit.floor(from); mark < to; mark = unit.floor(mark + 1.5 * unit.size))
    marks.push(mark);
  return marks;
}
