// A table seen from one side: something down, something across, the rest at one member each.

/** More columns than these are wider than a browser can scroll. */
const MOST_ACROSS = 20000;

const FIRST_ROWS = 40;
const FIRST_COLUMNS = 10;

/**
 * @param {Table} table
 * @param {number} index
 */
function canGoAcross(table, index) {
  const count = index === ALL_ROWS ? rowCount(table) : table.dimensions[index]?.ids.length;
  return index === MEASURES || (table.columns.length > 0 && count <= MOST_ACROSS);
}

/**
 * Reports whether two sides go together. A list of all rows goes only with the measures.
 * @type {(table: Table, down: number, across: number) => boolean}
 */
const canFace = (table, down, across) =>
  down !== across && canGoAcross(table, across) && ([down, across].includes(MEASURES) || ![down, across].includes(ALL_ROWS));

/** @type {(table: Table) => [down: number, across: number]} */
function firstSides(table) {
  const {dimensions, columns} = table;
  return [dimensions.length > 0 ? 0 : ALL_ROWS, columns.length === 1 && canGoAcross(table, 1) ? 1 : MEASURES];
}

/** A new view has no cells until it is sliced. */
class View {
  /**
   * @param {Table} table
   * @param {[down: number, across: number]} sides
   */
  constructor(table, [down, across] = firstSides(table)) {
    this.table = table;
    this.down = new Side(table, down, FIRST_ROWS);
    this.across = new Side(table, across, FIRST_COLUMNS);
    this.picks = table.dimensions.map(dimension => dimension.rows[0]);
    this.measure = 0;
    /** The table's row for each cell. @type {Map<number, number>} */
    this.cells = new Map();
    /** The member across that the reader chose for the bars. */
    this.barChoice = -1;
    /** The members down that the chart shows, or undefined while it is closed. @type {number[] | undefined} */
    this.charted = undefined;
  }

  get rows() {
    return this.down.lines;
  }

  get columns() {
    return this.across.lines;
  }

  /** The column that the bars show. @returns {Line | undefined} */
  get barred() {
    return this.columns.find(line => line.member === this.barChoice) ?? this.columns[0];
  }

  /** Whether the measures are on neither side, so that one is picked. */
  get picksMeasure() {
    return this.down.index !== MEASURES && this.across.index !== MEASURES;
  }

  /** The dimensions that stand at one member. */
  get picked() {
    const sides = [this.down.index, this.across.index];
    return sides.includes(ALL_ROWS) ? [] : [...this.table.dimensions.keys()].filter(i => !sides.includes(i));
  }

  /**
   * Turns the table. A side that stays in it, even if it swaps, keeps its folding.
   * @param {number} down
   * @param {number} across
   */
  turn(down, across) {
    const before = [this.down, this.across];
    if (down !== this.down.index) this.down.find('');
    if (across !== this.across.index) this.barChoice = -1;
    this.down = before.find(side => side.index === down) ?? new Side(this.table, down, FIRST_ROWS);
    this.across = before.find(side => side.index === across) ?? new Side(this.table, across, FIRST_COLUMNS);
    this.slice();
    if (this.charted && this.down !== before[0]) this.charted = firstCharted(this);
  }

  /** Finds the rows at the picked members. */
  slice() {
    const {table, down, across, picked, picks} = this;
    this.cells.clear();
    for (const side of [down, across]) side.filled.fill(Number(side.index === MEASURES));
    for (let row = 0, count = rowCount(table); row < count; row++) {
      if (picked.some(i => table.dimensions[i].rows[row] !== picks[i])) continue;
      const inRow = down.dimension.rows[row] ?? 0;
      const inColumn = across.dimension.rows[row] ?? 0;
      this.cells.set(this.cellKey(inRow, inColumn), row);
      down.filled[inRow] = 1;
      across.filled[inColumn] = 1;
    }
    down.arrange();
    across.arrange();
  }

  /** All the measures of a cell are in one of the table's rows. @type {(down: number, across: number) => number} */
  cellKey(down, across) {
    if (this.down.index === MEASURES) return across;
    return this.across.index === MEASURES ? down : down * this.across.filled.length + across;
  }

  /** @type {(down: number, across: number) => Column} */
  measureAt(down, across) {
    return this.table.columns[this.down.index === MEASURES ? down : this.across.index === MEASURES ? across : this.measure];
  }

  /** @type {(down: number, across: number) => string} */
  value(down, across) {
    const row = this.cells.get(this.cellKey(down, across));
    return row === undefined ? '' : this.measureAt(down, across).values[row];
  }

  /** Gives NaN for a cell that is hidden, empty or a word. @type {(down: number, across: number) => number} */
  number(down, across) {
    const value = this.value(down, across);
    return value && isNumber(this.measureAt(down, across), value) ? Number(value) : NaN;
  }

  /** Says in words what the sides do not: the picked members, and the measure. @returns {[caption: string, choice: string][]} */
  get choices() {
    const {dimensions, columns, headings} = this.table;
    const choices = this.picked.map(i => [dimensions[i].name, fullName(dimensions[i], this.picks[i]) ?? '']);
    if (this.picksMeasure) return [['Measure', fullName(headings, this.measure)], ...choices];
    const pivotsOne = columns[0]?.member !== undefined && columns[0].measure === columns[columns.length - 1].measure;
    return pivotsOne ? [['Measure', columns[0].measure], ...choices] : choices;
  }
}
