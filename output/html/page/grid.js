// Draws a view. Only the cells in sight exist, so all rows have one height and all columns one width.

const ROW_HEIGHT = 30;
const BAR_WIDTH = 132;
const INDENT = 18;
const DEEPEST_INDENT = 12;
const MOST_PRINTED = 5000;

/** The cursor's row in the header, and its column among the names. */
const EDGE = -1;

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** @type {(texts: string[]) => number} */
const longest = texts => texts.reduce((most, text) => Math.max(most, text.length), 0);

class Grid {
  /**
   * @param {HTMLElement} box
   * @param {HTMLElement} status
   * @param {View} view
   */
  constructor(box, status, view) {
    this.box = box;
    this.status = status;
    this.view = view;
    this.row = 0;
    this.column = EDGE;
    this.nameWidth = 0;
    this.barWidth = 0;
    this.columnWidth = 0;
    box.addEventListener('scroll', () => this.draw());
    box.addEventListener('click', event => this.click(event));
    box.addEventListener('keydown', event => this.press(event));
    addEventListener('resize', () => this.refresh());
    addEventListener('beforeprint', () => this.draw(true));
    addEventListener('afterprint', () => this.draw());
  }

  /** Starts again at the top. @param {View} view */
  show(view) {
    [this.view, this.row, this.column] = [view, 0, EDGE];
    this.box.scrollTo(0, 0);
    this.refresh();
  }

  /** Fits the widths to what the view now holds, and draws it. */
  refresh() {
    const {view, box} = this;
    const room = box.clientWidth;
    const down = view.downTree.dimension;
    const names = view.rows.reduce((most, {member, depth}) => {
      const length = down.ids[member].length + (down.labels[member]?.length ?? 0);
      return Math.max(most, Math.min(depth, DEEPEST_INDENT) * INDENT + length * 7.6);
    }, down.name.length * 8);
    const measures = view.across === AS_LISTED ? view.table.columns : [view.table.columns[view.measure]];
    const digits = measures.reduce((most, measure) => Math.max(most, widestValue(measure)), 0);
    const headers = longest(view.columns.map(({member}) => memberName(view.acrossTree.dimension, member)));
    this.nameWidth = Math.round(clamp(names + 76, 150, room * 0.45));
    this.barWidth = room < 640 ? 0 : BAR_WIDTH;
    const spare = (room - this.nameWidth - this.barWidth) / view.columns.length;
    this.columnWidth = Math.floor(Math.max(digits * 9 + 28, Math.min(headers * 8 + 44, 220), Math.min(spare, 180)));
    const sizes = {row: ROW_HEIGHT, name: this.nameWidth, bar: this.barWidth, column: this.columnWidth};
    for (const [name, size] of Object.entries(sizes)) box.style.setProperty(`--${name}`, `${size}px`);
    box.ariaLabel = view.table.name;
    box.ariaRowCount = String(view.rows.length + 1);
    box.ariaColCount = String(view.columns.length + 1);
    this.row = clamp(this.row, EDGE, view.rows.length - 1);
    this.column = clamp(this.column, EDGE, view.columns.length - 1);
    this.draw();
  }

  draw(printing = false) {
    const {view, box} = this;
    /** @type {(scrolled: number, size: number, count: number, margin: number) => number[]} */
    const inSight = (scrolled, size, count, margin) => {
      const shown = Math.ceil(Math.max(innerWidth, innerHeight) / size);
      const from = printing ? 0 : clamp(Math.floor(scrolled / size) - margin, 0, count - shown);
      return Array.from({length: Math.min(count - from, printing ? MOST_PRINTED : shown + 2 * margin)}, (_, i) => from + i);
    };
    const rows = inSight(box.scrollTop, ROW_HEIGHT, view.rows.length, 8);
    const columns = inSight(box.scrollLeft, this.columnWidth, view.columns.length, 2).slice(0, printing ? 40 : undefined);
    const body = element('div', {class: 'body', role: 'rowgroup'}, ...rows.map(row => this.drawRow(row, columns)));
    body.style.paddingTop = `${(rows[0] ?? 0) * ROW_HEIGHT}px`;
    body.style.height = `${(printing ? rows : view.rows).length * ROW_HEIGHT}px`;
    const sheet = element('div', {class: 'sheet', role: 'presentation'}, this.drawHeader(columns), body);
    sheet.style.width = `${this.nameWidth + this.barWidth + (printing ? columns : view.columns).length * this.columnWidth}px`;
    sheet.style.setProperty('--skipped', `${(columns[0] ?? 0) * this.columnWidth}px`);
    const cut = printing && (rows.length < view.rows.length || columns.length < view.columns.length);
    const note = cut ? 'Only the first rows and columns are printed.' : view.rows.length ? '' : view.matches ? 'No row matches.' : 'No cells here.';
    box.replaceChildren(sheet, note && element('p', {class: 'note'}, note));
    box.setAttribute('aria-activedescendant', `cell:${this.row}:${this.column}`);
    this.describe();
  }

  /**
   * @param {number} row
   * @param {number} column
   * @param {string} classes
   * @param {...(Node | string)} content
   */
  cell(row, column, classes, ...content) {
    return element('div', {
      id: `cell:${row}:${column}`,
      role: row === EDGE ? 'columnheader' : column === EDGE ? 'rowheader' : 'gridcell',
      class: classes + (row === this.row && column === this.column ? ' cursor' : ''),
      'aria-colindex': column + 2,
    }, ...content);
  }

  /** @param {number[]} columns */
  drawHeader(columns) {
    const {view} = this;
    const across = view.acrossTree.dimension;
    const cells = columns.map(column => {
      const line = view.columns[column];
      const name = memberName(across, line.member);
      const cell = this.cell(EDGE, column, line.total ? 'value total' : 'value', twisty(line), element('bdi', {title: name}, name));
      if (line.open !== undefined) cell.ariaExpanded = String(line.open);
      return cell;
    });
    const barred = view.columns[view.barColumn];
    return element('div', {class: 'row head', role: 'row', 'aria-rowindex': 1},
      this.cell(EDGE, EDGE, 'name', element('bdi', {}, view.downTree.dimension.name)),
      element('div', {class: 'track', 'aria-hidden': true}, element('bdi', {}, barred ? memberName(across, barred.member) : '')),
      ...cells);
  }

  /**
   * @param {number} row
   * @param {number[]} columns
   */
  drawRow(row, columns) {
    const {view} = this;
    const line = view.rows[row];
    const size = view.bar(line);
    const bar = element('div', {class: `bar depth${line.depth % 3}${size < 0 ? ' negative' : ''}`});
    bar.style.width = `${Math.abs(size) * 100}%`;
    const cells = columns.map(column => {
      const across = view.columns[column];
      const [measure, value] = [view.measureOf(across), view.value(line.member, across)];
      const kind = !isNumber(measure, value) ? ' word' : value[0] === '-' ? ' negative' : '';
      return this.cell(row, column, `value${kind}${across.total ? ' total' : ''}`, display(measure, value));
    });
    return element('div', {
      class: line.total ? 'row total' : 'row',
      role: 'row',
      'aria-rowindex': row + 2,
      'aria-level': line.depth + 1,
      'aria-expanded': line.open,
    }, this.drawName(row), element('div', {class: 'track', 'aria-hidden': true}, bar), ...cells);
  }

  /** @param {number} row */
  drawName(row) {
    const line = this.view.rows[row];
    const {dimension} = this.view.downTree;
    const name = memberName(dimension, line.member);
    const cell = this.cell(row, EDGE, 'name', twisty(line), element('bdi', {title: name}, name));
    cell.classList.toggle('match', this.view.matches?.has(line.member) ?? false);
    cell.style.paddingLeft = `${8 + Math.min(line.depth, DEEPEST_INDENT) * INDENT}px`;
    if (dimension.labels[line.member]) cell.append(element('small', {}, dimension.ids[line.member]));
    const {weight} = line.link;
    if (weight) {
      const sign = weight === '-1' ? '−' : `×${grouped(weight)}`;
      cell.append(element('span', {class: 'weight', title: `Counts ${grouped(weight)} times in its parent’s sums`}, sign));
    }
    return cell;
  }

  /** Names the cell at the cursor, and gives all its digits. */
  describe() {
    const {view} = this;
    const [row, column] = [view.rows[this.row], view.columns[this.column]];
    let text = `${wholeFormat.format(view.rows.length)} ${view.rows.length === 1 ? 'row' : 'rows'}`;
    if (row && column) {
      const value = view.value(row.member, column);
      const names = [memberName(view.downTree.dimension, row.member), memberName(view.acrossTree.dimension, column.member)];
      text = `${names.join(' · ')}: ${isNumber(view.measureOf(column), value) ? grouped(value) : value || 'no value'}`;
    }
    if (this.status.textContent !== text) this.status.textContent = text;
  }

  /**
   * Moves the cursor and brings it into sight. The bars follow its column.
   * @param {number} row
   * @param {number} column
   */
  move(row, column) {
    const {view, box} = this;
    this.row = clamp(row, EDGE, view.rows.length - 1);
    this.column = clamp(column, EDGE, view.columns.length - 1);
    if (this.row !== EDGE) {
      const top = this.row * ROW_HEIGHT;
      box.scrollTop = Math.min(top, Math.max(box.scrollTop, top + 2.2 * ROW_HEIGHT - box.clientHeight));
    }
    if (this.column !== EDGE) {
      const left = this.column * this.columnWidth;
      box.scrollLeft = Math.min(left, Math.max(box.scrollLeft, left + this.nameWidth + this.barWidth + this.columnWidth - box.clientWidth));
      view.showBars(this.column);
    }
    this.draw();
  }

  /** Folds or unfolds the cursor's row, or in the header its column. */
  toggle() {
    const {view} = this;
    const [tree, line] = this.row === EDGE ? [view.acrossTree, view.columns[this.column]] : [view.downTree, view.rows[this.row]];
    if (line?.open === undefined) return;
    tree.toggle(line.link);
    view.arrange();
    this.refresh();
  }

  /** @param {MouseEvent} event */
  click(event) {
    const cell = /** @type {Element} */ (event.target).closest('[id^="cell:"]');
    // Drawing again would drop the text that the reader has selected to copy.
    if (!cell || getSelection()?.isCollapsed === false) return;
    const [, row, column] = cell.id.split(':').map(Number);
    this.move(row, column);
    if (row === EDGE || column === EDGE) this.toggle();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const {row, column, view} = this;
    const line = column === EDGE ? view.rows[row] : undefined;
    const page = Math.floor(this.box.clientHeight / ROW_HEIGHT) - 2;
    const vertical = column === EDGE || event.ctrlKey;
    const parent = () => view.rows.findLastIndex((above, i) => i < row && above.depth < view.rows[row].depth);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.move(row - 1, column),
      ArrowDown: () => this.move(row + 1, column),
      ArrowLeft: () => (line?.open ? this.toggle() : line?.depth ? this.move(parent(), column) : this.move(row, column - 1)),
      ArrowRight: () => (line?.open === false ? this.toggle() : this.move(row, column + 1)),
      PageUp: () => this.move(Math.max(0, row - page), column),
      PageDown: () => this.move(row + page, column),
      Home: () => (vertical ? this.move(0, column) : this.move(row, EDGE)),
      End: () => (vertical ? this.move(Infinity, column) : this.move(row, Infinity)),
      Enter: () => this.toggle(),
      ' ': () => this.toggle(),
    };
    if (!actions[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key]();
  }
}

/** @param {Line} line */
function twisty(line) {
  return element('span', {class: line.open === undefined ? 'twisty' : line.open ? 'twisty open' : 'twisty closed'});
}

/** @type {WeakMap<Column, number>} */
const widestValues = new WeakMap();

/** Counts the characters that a column's cells need. @param {Column} column */
function widestValue(column) {
  /** @type {(value: string) => number} */
  const size = value => (column.places && value.includes('.') ? value.indexOf('.') : value.length);
  const widest = widestValues.get(column) ??
    Math.max(column.places ? 8 : 0, display(column, column.values.reduce((a, b) => (size(b) > size(a) ? b : a), '')).length);
  widestValues.set(column, widest);
  return widest;
}
