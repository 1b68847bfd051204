// A table seen from one side: a dimension down, one across, the rest at one member each.

/** In place of a dimension: down, all of the table's rows; across, its columns. */
const AS_LISTED = -1;

/** More columns than these are wider than a browser can scroll. */
const MOST_ACROSS = 20000;

class View {
  /** @param {Table} table */
  constructor(table) {
    const {dimensions, columns} = table;
    this.table = table;
    this.rowCount = (columns[0]?.values ?? dimensions[0]?.rows ?? []).length;
    this.picks = dimensions.map(dimension => dimension.rows[0]);
    this.measure = 0;
    this.search = '';
    /** @type {Set<number> | undefined} */
    this.matches = undefined;
    /** The table's row for each member down, and each member across. @type {Map<number, number>} */
    this.cells = new Map();
    /** The members that have a cell. @type {Set<number>} */
    this.downFilled = new Set();
    /** @type {Set<number>} */
    this.acrossFilled = new Set();
    /** @type {Line[]} */
    this.rows = [];
    /** @type {Line[]} */
    this.columns = [];
    /** @type {Map<Link[], number>} */
    this.largest = new Map();
    this.barColumn = 0;

    this.down = dimensions.length > 0 ? 0 : AS_LISTED;
    this.across = columns.length === 1 && this.canGoAcross(1) ? 1 : AS_LISTED;
    this.downTree = this.newDownTree();
    this.acrossTree = this.newAcrossTree();
    this.slice();
  }

  /** @param {number} index */
  canGoAcross(index) {
    return this.table.columns.length > 0 && this.table.dimensions[index]?.ids.length <= MOST_ACROSS;
  }

  newDownTree() {
    const {name, dimensions} = this.table;
    /** @type {(_: unknown, row: number) => string} */
    const rowName = (_, row) => dimensions.map(d => memberName(d, d.rows[row])).join(' · ') || name;
    const listed = () => flatDimension(dimensions.map(d => d.name).join(' · '), Array.from({length: this.rowCount}, rowName));
    const tree = new Tree(dimensions[this.down] ?? listed());
    tree.unfoldToFit(40);
    return tree;
  }

  newAcrossTree() {
    const {dimensions, columns} = this.table;
    const tree = new Tree(dimensions[this.across] ?? flatDimension('', columns.map(column => column.name)));
    tree.unfoldToFit(10);
    return tree;
  }

  /**
   * Turns the table. Where the choices collide, the two sides swap.
   * @param {number} down
   * @param {number} across
   */
  turn(down, across) {
    if (down === across && down !== AS_LISTED) [down, across] = [this.across, this.down];
    if (down === AS_LISTED && across !== this.across && across !== AS_LISTED) down = this.table.dimensions.findIndex((_, i) => i !== across);
    if (down === AS_LISTED || !this.canGoAcross(across)) across = AS_LISTED;
    if (across !== this.across) {
      this.across = across;
      this.acrossTree = this.newAcrossTree();
      this.barColumn = 0;
    }
    if (down !== this.down) {
      this.down = down;
      this.downTree = this.newDownTree();
      this.search = '';
      this.matches = undefined;
    }
    this.slice();
  }

  /** The dimensions that stand at one member. */
  picked() {
    if (this.down === AS_LISTED) return [];
    return this.table.dimensions.flatMap((_, i) => (i === this.down || i === this.across ? [] : [i]));
  }

  /** Finds the rows at the picked members. */
  slice() {
    const {dimensions} = this.table;
    const picked = this.picked();
    const down = dimensions[this.down]?.rows;
    const across = dimensions[this.across]?.rows;
    this.cells.clear();
    this.downFilled.clear();
    this.acrossFilled = new Set(across ? [] : this.table.columns.keys());
    for (let row = 0; row < this.rowCount; row++) {
      if (picked.some(i => dimensions[i].rows[row] !== this.picks[i])) continue;
      const member = down?.[row] ?? row;
      this.cells.set(this.cellKey(member, across?.[row] ?? 0), row);
      this.downFilled.add(member);
      if (across) this.acrossFilled.add(across[row]);
    }
    this.arrange();
  }

  /**
   * @param {number} down
   * @param {number} across
   */
  cellKey(down, across) {
    return this.across === AS_LISTED ? down : down * this.acrossTree.dimension.ids.length + across;
  }

  /**
   * Keeps the rows that hold the text, and unfolds the way to them.
   * @param {string} text
   */
  find(text) {
    this.search = text;
    this.matches = text.trim() ? this.downTree.find(text.trim()) : undefined;
    if (this.matches) {
      const leads = this.downTree.ancestors(this.matches);
      this.downTree.unfold(member => leads[member] === 1);
    } else {
      this.downTree.unfoldToFit(40);
    }
    this.arrange();
  }

  /** Lists the rows and columns that are unfolded. */
  arrange() {
    const filled = reaching(this.downTree, this.downFilled);
    const found = this.matches ? searching(this.downTree, this.matches) : () => true;
    this.rows = this.downTree.lines(link => filled(link) && found(link));
    this.columns = this.acrossTree.lines(reaching(this.acrossTree, this.acrossFilled));
    this.showBars(Math.min(this.barColumn, this.columns.length - 1));
  }

  /** @param {Line} column */
  measureOf(column) {
    return this.table.columns[this.across === AS_LISTED ? column.member : this.measure];
  }

  /**
   * @param {number} member The one that goes down.
   * @param {Line} column
   */
  value(member, column) {
    const row = this.cells.get(this.cellKey(member, column.member));
    return row === undefined ? '' : this.measureOf(column).values[row];
  }

  /** @param {number} column */
  showBars(column) {
    this.barColumn = Math.max(0, column);
    this.largest.clear();
  }

  /**
   * Gives a row's size from -1 to 1, against the largest of its siblings.
   * @param {Line} row
   */
  bar(row) {
    const column = this.columns[this.barColumn];
    if (!column || (row.depth === 0 && row.siblings.length === 1)) return 0;
    /** @param {Link} link */
    const size = link => Number(this.value(link.child, column)) || 0;
    const largest = this.largest.get(row.siblings) ?? row.siblings.reduce((most, link) => Math.max(most, Math.abs(size(link))), 0);
    this.largest.set(row.siblings, largest);
    return size(row.link) / largest || 0;
  }
}

/**
 * Passes the links that lead to one of the members.
 * @param {Tree} tree
 * @param {Set<number>} members
 * @returns {(link: Link) => boolean}
 */
function reaching(tree, members) {
  const leads = tree.ancestors(members);
  return link => members.has(link.child) || leads[link.child] === 1;
}

/**
 * Passes the links that lead to a match, and those below the last match on their way.
 * @param {Tree} tree
 * @param {Set<number>} matches
 * @returns {(link: Link) => boolean}
 */
function searching(tree, matches) {
  const leads = tree.ancestors(matches);
  return link => matches.has(link.child) || leads[link.child] === 1 || leads[link.parent] === 0;
}
