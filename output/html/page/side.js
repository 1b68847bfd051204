// One side of a view: its rows, or its columns.

/** In place of the index of a dimension: the table's columns, or a plain list of its rows. */
const MEASURES = -1;
const ALL_ROWS = -2;

/** @type {(table: Table) => number} */
const rowCount = ({columns, dimensions}) => (columns[0]?.values ?? dimensions[0]?.rows ?? []).length;

/** A dimension with a member for each row. @type {(table: Table) => Dimension} */
const listed = remembered(table => {
  const {name, dimensions} = table;
  const rows = range(0, rowCount(table));
  const ids = rows.map(row => dimensions.map(d => fullName(d, d.rows[row])).join(' · ') || name);
  /** @type {Dimension['kinds']} */
  const kinds = {};
  for (const d of dimensions.filter(d => d.kinds)) {
    for (const row of rows.filter(row => d.kinds?.[d.rows[row]] && kinds[row] !== 'calculated')) kinds[row] = d.kinds[d.rows[row]];
  }
  return {name: dimensions.map(d => d.name).join(' · '), ids, labels: [], kinds, links: [], rows};
});

class Side {
  /**
   * @param {Table} table
   * @param {number} index Of a dimension, or MEASURES or ALL_ROWS.
   * @param {number} room How many lines to unfold at first. A pivot shows all that its job asked for.
   */
  constructor(table, index, room) {
    this.index = index;
    this.dimension = index === MEASURES ? table.headings : index === ALL_ROWS ? listed(table) : table.dimensions[index];
    this.tree = treeOf(this.dimension);
    this.folding = new Folding(this.tree, index === MEASURES ? Infinity : this.tree.levelsToFit(room));
    /** A search folds in its own way, so that clearing it brings the earlier folding back. @type {Search | undefined} */
    this.search = undefined;
    /** Marks the members that have a cell. */
    this.filled = new Uint8Array(this.dimension.ids.length);
    /** @type {Line[]} */
    this.lines = [];
  }

  /** Whether the reader should be told that no line adds the others up. */
  get lacksTotal() {
    return this.index >= 0 && !this.tree.hasTotal;
  }

  /**
   * Keeps the lines that hold the text, and unfolds the way to them.
   * @param {string} text
   */
  find(text) {
    this.search = undefined;
    if (!text.trim()) return;
    const matches = this.tree.find(text);
    const leads = this.tree.ancestors(matches);
    this.search = {text, matches, leads, folding: new Folding(this.tree, leads)};
  }

  /** @param {Link} link */
  toggle(link) {
    (this.search ?? this).folding.toggle(link);
    this.arrange();
  }

  /** A lone root stays open: folded, it would be all there is to see. @param {boolean} open */
  unfoldAll(open) {
    (this.search ?? this).folding = new Folding(this.tree, open ? Infinity : Number(this.tree.hasTotal));
    this.arrange();
  }

  /**
   * Lists the lines that lead to a cell. A search keeps those that lead to a match,
   * those below the last match on their way, and the paths that start with a match.
   */
  arrange() {
    const {tree, filled, search} = this;
    const aboveFilled = tree.ancestors(filled);
    /** @type {(link: Link) => boolean} */
    const found = ({parent, child}) => !search || search.matches[child] === 1 || search.leads[child] === 1 || search.leads[parent] === 0 ||
      (search.matches[parent] === 1 && !!this.dimension.parts?.[child]);
    this.lines = tree.lines((search ?? this).folding, link => filled[link.child] + aboveFilled[link.child] > 0 && found(link));
  }
}

/**
 * @typedef {object} Search
 * @property {string} text
 * @property {Uint8Array} matches
 * @property {Uint8Array} leads Marks what lies above a match.
 * @property {Folding} folding
 */
