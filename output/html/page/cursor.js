// Where the reader is in the grid, and which cells are selected.

/** The cursor's row in the header, and its column among the names. */
const EDGE = -1;

class Cursor {
  constructor(row = 0, column = EDGE) {
    this.row = row;
    this.column = column;
    /** The selection's other corner. */
    this.anchor = {row, column};
  }

  /**
   * @param {number} row
   * @param {number} column
   * @param {boolean} extend Whether the selection grows, or starts anew.
   */
  moveTo(row, column, extend) {
    this.row = row;
    this.column = column;
    if (!extend) this.anchor = {row, column};
  }

  /** @param {View} view */
  keepWithin(view) {
    for (const corner of [this, this.anchor]) {
      corner.row = clamp(corner.row, EDGE, view.rows.length - 1);
      corner.column = clamp(corner.column, EDGE, view.columns.length - 1);
    }
  }

  get isExtended() {
    return this.row !== this.anchor.row || this.column !== this.anchor.column;
  }

  /**
   * Gives the first selected row or column, and the one past the last. Names
   * alone stand for their whole rows, and headers for their whole columns.
   * @param {'row' | 'column'} axis
   * @returns {[from: number, to: number]}
   */
  span(axis) {
    const ends = [this[axis], this.anchor[axis]];
    return Math.max(...ends) === EDGE ? [0, Infinity] : [Math.max(0, Math.min(...ends)), Math.max(...ends) + 1];
  }

  /** @type {(row: number, column: number) => boolean} */
  selects(row, column) {
    if (!this.isExtended) return false;
    const [top, bottom] = this.span('row');
    const [left, right] = this.span('column');
    return row >= top && row < bottom && column >= left && column < right;
  }
}
