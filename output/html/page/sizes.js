// How much room names and values need. Only the cells in sight exist, so the browser cannot work that out.

/**
 * @typedef {object} Sizes In pixels. All rows have one height, and all columns one width.
 * @property {number} row
 * @property {number} head
 * @property {number} indent
 * @property {number} name
 * @property {number} bar
 * @property {number} column
 */

const NARROW = 640;
const LINE_HEIGHT = 17;
const BADGE_WIDTH = 14;

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement('canvas').getContext('2d'));
ruler.font = '600 14px Inter, system-ui, sans-serif';

/** Measures a text as if it were bold. @type {(text: string, size?: number) => number} */
const textWidth = (text, size = 14) => Math.ceil(ruler.measureText(text).width * size / 14);

/**
 * Finds the greatest width. Measuring is slow, so of many lines it takes those with the most characters.
 * @param {Line[]} lines
 * @param {(line: Line) => number} length
 * @param {(line: Line) => number} width
 */
function widest(lines, length, width) {
  const measured = 200;
  const least = lines.length > measured ? 0.85 * lines.reduce((most, line) => Math.max(most, length(line)), 0) : 0;
  const candidates = lines.filter(line => length(line) >= least);
  const step = Math.ceil(candidates.length / measured);
  const longest = candidates.reduce((a, b) => (length(b) > length(a) ? b : a), candidates[0]);
  return Math.max(0, ...candidates.filter((line, i) => i % step === 0 || line === longest).map(width));
}

/** @type {(dimension: Dimension, line: Line) => number} */
const badgeWidth = (dimension, line) =>
  (line.link.weight || isCalculated(dimension, line.member) ? BADGE_WIDTH + textWidth(sign(line.link) || '=', 11) + 6 : 0);

/** @type {(side: Side, indent: number) => number} */
function widestRowName({dimension, lines}, indent) {
  /** @param {Line} line */
  const inset = line => Math.min(line.depth, DEEPEST_INDENT) * indent;
  return widest(lines,
    line => inset(line) / 8 + shortName(dimension, line.member).length + hint(dimension, line.member).length,
    line => inset(line) + textWidth(shortName(dimension, line.member)) + textWidth(` ${hint(dimension, line.member)}`, 11) + badgeWidth(dimension, line));
}

/** @param {Side} side */
function widestHeader({dimension, lines}) {
  /** @param {Line} line */
  const name = line => (dimension.heads?.[line.member] ? fullName : shortName)(dimension, line.member);
  return widest(lines, line => name(line).length, line => textWidth(name(line)) + badgeWidth(dimension, line) + (line.total ? 20 : 0));
}

/** @type {(column: Column) => number} */
const widestValue = remembered(column => {
  /** @type {(value: string) => number} */
  const size = value => (column.places && value.includes('.') ? value.indexOf('.') : value.length);
  const longest = display(column, column.values.reduce((a, b) => (size(b) > size(a) ? b : a), ''));
  // The grid's digits are all a little wider than a 0, and a value of fewer digits may have a sign.
  return Math.max(column.places ? 70 : 0, textWidth(longest.replace(/\d/g, '0')) + 10);
});

/** @type {(view: View) => number} */
const widestValueIn = view =>
  (view.picksMeasure ? [view.table.columns[view.measure]] : view.table.columns).reduce((most, column) => Math.max(most, widestValue(column)), 0);

/** Fits a view to the grid's width. Names that do not fit one line get more. @type {(view: View, room: number) => Sizes} */
function fitSizes(view, room) {
  const narrow = room < NARROW;
  const indent = narrow ? 8 : 18;
  const margins = (narrow ? 30 : 44) + (view.charted ? 22 : 0);
  const wanted = Math.max(widestRowName(view.down, indent), textWidth(`${view.down.dimension.name} no total`)) + margins;
  const values = widestValueIn(view) + 18;
  const name = Math.round(clamp(wanted, 150, narrow ? Math.min(room * 0.6, room - values) : room * 0.45));
  const bar = narrow || view.down.index === MEASURES ? 0 : 132;
  const header = widestHeader(view.across);
  const free = room - name - bar;
  const column = Math.floor(Math.max(values, Math.min(header + 22, 220, free), Math.min(free / view.columns.length, 180)));
  /** Words break early, so wrapped lines are never full. @type {(width: number, room: number, most: number) => number} */
  const lines = (width, room, most) => (width <= room ? 1 : Math.min(Math.ceil(1.2 * width / room), most));
  const least = narrow || matchMedia('(pointer: coarse)').matches ? 44 : 30;
  return {
    row: Math.max(least, lines(wanted - margins, name - margins, 3) * LINE_HEIGHT + 8),
    head: Math.max(least, lines(header, column - 22, 4) * LINE_HEIGHT + 19),
    indent, name, bar, column,
  };
}
