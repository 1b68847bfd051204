// Where a calendar's members lie in time.

const DAY = 86_400_000;

/** Counts weeks: the first of an ISO year is the one with 4 January. @type {(year: number, week: number) => number} */
const weekNumber = (year, week) => Math.floor((Date.UTC(year, 0, 4) / DAY + 3) / 7) + week;

/** How ids spell each unit, widest first, and how to count in it. @type {[RegExp, (...fields: number[]) => number][]} */
const UNITS = [
  [/^(\d{4})(?:\/\d+)?$/, year => year],
  [/^(\d{4})(?:\/\d+)?-Q(\d)$/, (year, quarter) => year * 4 + quarter],
  [/^(\d{4})-(\d\d)$/, (year, month) => year * 12 + month],
  [/^(\d{4})-W(\d\d)$/, weekNumber],
  [/^(\d{4})-(\d\d)-(\d\d)$/, (year, month, day) => Date.UTC(year, month - 1, day) / DAY],
];

/**
 * Neighbouring periods of one unit have neighbouring times. A total, or (blank), has none.
 * @param {string} id
 * @returns {{unit: number, time: number} | undefined}
 */
function periodOf(id) {
  for (const [unit, [spelling, count]] of UNITS.entries()) {
    const match = spelling.exec(id);
    if (match) return {unit, time: count(...match.slice(1).map(Number))};
  }
  return undefined;
}
