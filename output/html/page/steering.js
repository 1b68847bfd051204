// What the mouse and the keys do in the grid.

class Steering {
  /**
   * @param {Grid} grid
   * @param {(step: boolean) => void} changed Is told of a change to the view, and whether Back should undo it.
   */
  constructor(grid, changed) {
    this.grid = grid;
    this.changed = changed;
    /** Whether a mouse button went down in the grid, and is still down. */
    this.pressed = false;
    const {box} = grid;
    box.addEventListener('mousedown', event => this.point(event, event.shiftKey));
    box.addEventListener('mouseover', event => this.pressed && event.buttons === 1 && this.point(event, true));
    for (const type of ['mouseup', 'keydown']) addEventListener(type, () => (this.pressed = false));
    box.addEventListener('click', event => this.click(event));
    box.addEventListener('keydown', event => this.press(event));
    box.addEventListener('focus', () => this.pressed || grid.fetchCursor());
  }

  /** Moves the cursor and brings it into sight. The bars follow its column. @type {(row: number, column: number, extend: boolean) => void} */
  move(row, column, extend) {
    const {cursor, view} = this.grid;
    cursor.moveTo(row, column, extend);
    cursor.keepWithin(view);
    this.grid.reveal();
    const line = view.columns[cursor.column];
    if (line && line.member !== view.barred?.member) {
      view.barChoice = line.member;
      this.changed(false);
    }
  }

  /** Folds or unfolds the cursor's row, or in the header its column. */
  toggle() {
    const {view, cursor} = this.grid;
    const side = cursor.row === EDGE ? view.across : view.down;
    const line = side.lines[cursor.row === EDGE ? cursor.column : cursor.row];
    if (line?.open === undefined) return;
    side.toggle(line.link);
    this.changed(true);
  }

  /** Puts the cursor's row into the chart, or takes it out. */
  tick() {
    const {view, cursor} = this.grid;
    if (cursor.row === EDGE) return;
    toggleCharted(view, view.rows[cursor.row].member);
    this.changed(true);
  }

  selectAll() {
    const {cursor, view} = this.grid;
    cursor.anchor = {row: view.rows.length - 1, column: view.columns.length - 1};
    cursor.moveTo(EDGE, EDGE, true);
    this.grid.paintCursor();
  }

  /** @type {(event: MouseEvent, extend: boolean) => void} */
  point(event, extend) {
    this.pressed = true;
    const cell = /** @type {Element} */ (event.target).closest('[aria-colindex]');
    if (!cell || event.button !== 0) return;
    this.grid.cursor.moveTo(...placeOf(cell), extend);
    this.grid.paintCursor();
  }

  /** @param {MouseEvent} event */
  click(event) {
    const target = /** @type {Element} */ (event.target);
    const cell = target.closest('[aria-colindex]');
    if (!cell) return;
    const [row, column] = placeOf(cell);
    this.move(row, column, event.shiftKey);
    if (target.matches('.tick')) this.tick();
    else if (!event.shiftKey && (row === EDGE || column === EDGE)) this.toggle();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const action = event.altKey ? undefined : this.actions(event)[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  /** @type {(event: KeyboardEvent) => Record<string, () => void>} */
  actions({shiftKey, ctrlKey, metaKey}) {
    const {view, cursor: {row, column}} = this.grid;
    const line = column === EDGE && !shiftKey ? view.rows[row] : undefined;
    const page = Math.max(1, Math.floor(this.grid.page.rows) - 1);
    const vertical = column === EDGE || ctrlKey;
    /** @type {(row: number, column: number) => void} */
    const move = (row, column) => this.move(row, column, shiftKey);
    const parent = () => view.rows.findLastIndex((above, i) => i < row && above.depth < view.rows[row].depth);
    const ends = {
      Home: () => (vertical ? move(0, column) : move(row, EDGE)),
      End: () => (vertical ? move(Infinity, column) : move(row, Infinity)),
    };
    if (ctrlKey || metaKey) return {...ends, a: () => this.selectAll()};
    return {
      ...ends,
      ArrowUp: () => move(row - 1, column),
      ArrowDown: () => move(row + 1, column),
      ArrowLeft: () => (line?.open ? this.toggle() : line?.depth ? move(parent(), column) : move(row, column - 1)),
      ArrowRight: () => (line?.open === false ? this.toggle() : move(row, column + 1)),
      PageUp: () => move(Math.max(0, row - page), column),
      PageDown: () => move(row + page, column),
      Enter: () => this.toggle(),
      ' ': () => this.toggle(),
      c: () => this.tick(),
    };
  }
}
