// Draws the part of a view that is in sight.

/** @typedef {{cursor: Cursor, top: number, left: number}} Position */

/** @type {(row: number, column: number) => string} */
const cellID = (row, column) => `cell:${row}:${column}`;

/** @type {(cell: Element) => number[]} */
const placeOf = cell => cell.id.split(':').slice(1).map(Number);

/** @type {(line: Line) => HTMLElement} */
const twisty = line => element('span', {class: classes('twisty', line.open !== undefined && (line.open ? 'open' : 'closed'))});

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
    this.cursor = new Cursor();
    /** @type {Sizes} */
    this.sizes = {row: 30, head: 36, indent: 0, name: 0, bar: 0, column: 100};
    /** @type {(row: Line) => number} */
    this.barSize = () => 0;
    /** How far the grid was scrolled when it was last drawn. */
    this.drawnAt = '';
    box.addEventListener('scroll', () => this.drawnAt === this.scrolled || this.draw());
  }

  get scrolled() {
    return `${this.box.scrollTop} ${this.box.scrollLeft}`;
  }

  /** @returns {Position} */
  get position() {
    return {cursor: this.cursor, top: this.box.scrollTop, left: this.box.scrollLeft};
  }

  /**
   * Fits the sizes to what a view now holds, and draws it.
   * @param {View} view
   * @param {Partial<Position>} position What to change of the present one.
   */
  show(view, position = {}) {
    const {box} = this;
    const {cursor, top, left} = {...this.position, ...position};
    this.view = view;
    this.cursor = cursor;
    this.sizes = fitSizes(view, box.clientWidth);
    this.barSize = barSizes(view);
    cursor.keepWithin(view);
    for (const [name, size] of Object.entries(this.sizes)) box.style.setProperty(`--${name}`, `${size}px`);
    box.ariaLabel = view.table.title ?? view.table.name;
    box.ariaRowCount = String(view.rows.length + 1);
    box.ariaColCount = String(view.columns.length + 1);
    // The sheet must have its new size before it can be scrolled to its place.
    box.replaceChildren(this.drawSheet([], []));
    box.scrollTo(left, top);
    this.draw();
  }

  draw() {
    const {view, box, sizes} = this;
    /** @type {(scrolled: number, room: number, size: number, count: number, margin: number) => number[]} */
    const inSight = (scrolled, room, size, count, margin) => {
      const shown = Math.ceil(room / size) + 2 * margin;
      const from = clamp(Math.floor(scrolled / size) - margin, 0, count - shown);
      return range(from, Math.min(count, from + shown));
    };
    const rows = inSight(box.scrollTop, innerHeight, sizes.row, view.rows.length, 8);
    const columns = inSight(box.scrollLeft, innerWidth, sizes.column, view.columns.length, 2);
    const note = view.down.search ? 'No row matches.' : 'No cells here.';
    box.replaceChildren(this.drawSheet(rows, columns), rows.length > 0 ? '' : element('p', {class: 'note'}, note));
    this.drawnAt = this.scrolled;
    this.paintCursor();
  }

  /** @type {(rows: number[], columns: number[]) => HTMLElement} */
  drawSheet(rows, columns) {
    const {view, sizes} = this;
    const body = element('div', {class: 'body', role: 'rowgroup'}, ...rows.map(row => this.drawRow(row, columns)));
    body.style.paddingTop = `${(rows[0] ?? 0) * sizes.row}px`;
    body.style.height = `${view.rows.length * sizes.row}px`;
    const sheet = element('div', {class: 'sheet', role: 'presentation'}, this.drawHeader(columns), body);
    sheet.style.width = `${sizes.name + sizes.bar + view.columns.length * sizes.column}px`;
    sheet.style.setProperty('--skipped', `${(columns[0] ?? 0) * sizes.column}px`);
    return sheet;
  }

  /** @type {(row: number, column: number, look: string, ...content: (Node | string)[]) => HTMLElement} */
  cell(row, column, look, ...content) {
    const role = row === EDGE ? 'columnheader' : column === EDGE ? 'rowheader' : 'gridcell';
    return element('div', {id: cellID(row, column), role, class: look, 'aria-colindex': column + 2}, ...content);
  }

  /** @type {(content: Node) => HTMLElement} */
  track(content) {
    return element('div', {class: 'track', 'aria-hidden': true}, this.sizes.bar > 0 ? content : '');
  }

  /** @param {number[]} columns */
  drawHeader(columns) {
    const {across, down, barred} = this.view;
    const cells = columns.map(column => {
      const line = across.lines[column];
      const cell = this.cell(EDGE, column, classes('value', lineClasses(across, line)), line.total ? twisty(line) : '', ...columnLabel(across, line));
      if (line.open !== undefined) cell.ariaExpanded = String(line.open);
      return cell;
    });
    return element('div', {class: 'row head', role: 'row', 'aria-rowindex': 1},
      this.cell(EDGE, EDGE, 'name', ...cornerLabel(down)),
      this.track(element('bdi', {}, barred ? shortName(across.dimension, barred.member) : '')),
      ...cells);
  }

  /** @type {(row: number, columns: number[]) => HTMLElement} */
  drawRow(row, columns) {
    const {view} = this;
    const line = view.rows[row];
    const name = this.cell(row, EDGE, classes('name', view.down.search?.matches[line.member] === 1 && 'match'),
      drawTick(view, line.member), twisty(line), ...rowLabel(view.down, line));
    name.style.setProperty('--depth', String(Math.min(line.depth, DEEPEST_INDENT)));
    const cells = columns.map(column => {
      const {text, look} = shownValue(view, line, view.columns[column]);
      return this.cell(row, column, look, text);
    });
    return element('div', {
      class: classes('row', lineClasses(view.down, line)),
      role: 'row',
      'aria-rowindex': row + 2,
      'aria-level': line.depth + 1,
      'aria-expanded': line.open,
    }, name, this.track(drawBar(this.barSize(line), line.depth)), ...cells);
  }

  /** Keeps the elements, since a click is lost if its cell is replaced under the mouse. */
  paintCursor() {
    const {box, cursor} = this;
    const id = cellID(cursor.row, cursor.column);
    for (const cell of box.querySelectorAll('[aria-colindex]')) {
      cell.classList.toggle('cursor', cell.id === id);
      cell.ariaSelected = String(cursor.selects(...placeOf(cell)));
    }
    box.setAttribute('aria-activedescendant', id);
    const text = this.describe();
    if (this.status.textContent !== text) this.status.textContent = text;
  }

  /** Names the cell at the cursor, and gives all its digits. */
  describe() {
    const {view, cursor} = this;
    const row = view.rows[cursor.row];
    const column = view.columns[cursor.column];
    if (!row || !column) return counted(view.rows.length, 'row');
    const value = inFull(view.measureAt(row.member, column.member), view.value(row.member, column.member));
    return `${fullName(view.down.dimension, row.member)} · ${fullName(view.across.dimension, column.member)}: ${value}`;
  }

  /** How many whole rows and columns fit beside the names and the header. */
  get page() {
    const {box, sizes} = this;
    return {rows: (box.clientHeight - sizes.head) / sizes.row, columns: (box.clientWidth - sizes.name - sizes.bar) / sizes.column};
  }

  /** Scrolls until the cursor is in sight. */
  reveal() {
    const {box, sizes, page, cursor: {row, column}} = this;
    if (row !== EDGE) box.scrollTop = Math.min(row * sizes.row, Math.max(box.scrollTop, (row + 1 - page.rows) * sizes.row));
    if (column !== EDGE) box.scrollLeft = Math.min(column * sizes.column, Math.max(box.scrollLeft, (column + 1 - page.columns) * sizes.column));
    this.draw();
  }

  /** The converse: brings the cursor to where the reader has scrolled. */
  fetchCursor() {
    const {box, sizes, page, cursor} = this;
    /** @type {(at: number, first: number, count: number) => number} */
    const inSight = (at, first, count) => (at === EDGE || (at > first - 0.1 && at < first + count - 0.9) ? at : Math.ceil(first));
    const row = inSight(cursor.row, box.scrollTop / sizes.row, page.rows);
    const column = inSight(cursor.column, box.scrollLeft / sizes.column, page.columns);
    if (row !== cursor.row || column !== cursor.column) cursor.moveTo(row, column, false);
    cursor.keepWithin(this.view);
    this.draw();
  }
}
