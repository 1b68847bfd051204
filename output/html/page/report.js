// Wires the page together.

/** @type {Table[]} */
const tables = JSON.parse(byID('tables').textContent ?? '');
const searchBox = /** @type {HTMLInputElement} */ (byID('search'));
const opening = readAddress(tables, location.hash);
const grid = new Grid(byID('grid'), byID('status'), opening.view);
const steering = new Steering(grid, changed);

/** How each table was last seen. @type {Map<Table, View>} */
const views = new Map();

/** Where the reader was before a search. @type {Position | undefined} */
let beforeSearch;

/** @type {() => Position} */
const start = () => ({cursor: new Cursor(), top: 0, left: 0});

/** @type {(view: View, position?: Partial<Position>) => void} */
function draw(view, position) {
  const chart = byID('chart');
  chart.hidden = !view.charted;
  chart.replaceChildren(view.charted ? drawChart(view, chart.clientWidth - 28) : '');
  byID('charting').ariaPressed = String(!!view.charted);
  grid.show(view, position);
}

/** Draws a view with its controls. @type {(view: View, position?: Partial<Position>) => void} */
function show(view, position) {
  const focused = document.activeElement?.id;
  views.set(view.table, view);
  beforeSearch = undefined;
  byID('pickers').replaceChildren(...sidePickers(view, turn), ...slicePickers(view, () => changed(true)));
  byID('subtitle').textContent = view.table.title ?? '';
  byID('table-notes').replaceChildren(...drawNotes(view));
  tabs.forEach((tab, i) => (tab.ariaCurrent = String(tables[i] === view.table)));
  searchBox.value = view.down.search?.text ?? '';
  draw(view, position);
  if (focused) document.getElementById(focused)?.focus({preventScroll: true});
}

/** Puts the view into the address. @param {boolean} step Whether Back should undo the change. */
function record(step) {
  const address = writeAddress(tables, grid.view);
  byID('warning').textContent = '';
  try {
    if (address !== location.hash) history[step ? 'pushState' : 'replaceState'](null, '', address);
  } catch (refusal) {
    // Previews of attachments have no history, and browsers ration it. The page works without.
    if (!(refusal instanceof DOMException)) throw refusal;
  }
}

/** @type {(step: boolean, position?: Partial<Position>) => void} */
function changed(step, position) {
  draw(grid.view, position);
  record(step);
}

/** @type {(down: number, across: number) => void} */
function turn(down, across) {
  grid.view.turn(down, across);
  show(grid.view, start());
  record(true);
}

/** Shows what an address names, and says so if that is not all. @param {{view: View, missing: string[]}} read */
function arrive({view, missing}) {
  const alike = view.down.dimension === grid.view.down.dimension && view.across.dimension === grid.view.across.dimension;
  byID('warning').textContent = missing.length > 0 ? `The link names what this report does not have: ${missing.join(', ')}.` : '';
  show(view, alike ? {} : start());
}

function search() {
  const {down} = grid.view;
  const wasSearching = !!down.search;
  if (!wasSearching) beforeSearch = grid.position;
  down.find(searchBox.value);
  down.arrange();
  // A search is one step for Back, however many keys it took.
  changed(wasSearching !== !!down.search, down.search ? {cursor: new Cursor(), top: 0} : beforeSearch);
}

/** @param {boolean} open */
function unfoldAll(open) {
  grid.view.down.unfoldAll(open);
  changed(true, {cursor: new Cursor(), top: 0});
}

/** The chart starts with the selected rows, if there are any. */
function toggleChart() {
  const {view, cursor} = grid;
  const selected = cursor.isExtended ? view.rows.slice(...cursor.span('row')).slice(0, MOST_CHARTED).map(row => row.member) : firstCharted(view);
  view.charted = view.charted ? undefined : [...new Set(selected)];
  changed(true);
}

function preparePaper() {
  const {position} = grid;
  byID('paper').replaceChildren(...drawPaper(grid.view));
  addEventListener('afterprint', () => {
    byID('paper').replaceChildren();
    if (grid.box.clientWidth > 0) draw(grid.view, position);
  }, {once: true});
}

const tabs = tables.map(table => {
  const tab = element('button', {type: 'button'}, table.name);
  tab.addEventListener('click', () => {
    const view = views.get(table) ?? new View(table);
    view.slice();
    show(view, start());
    record(true);
  });
  return tab;
});

byID('tabs').append(...tabs);
byID('fold').addEventListener('click', () => unfoldAll(false));
byID('unfold').addEventListener('click', () => unfoldAll(true));
byID('charting').addEventListener('click', toggleChart);
byID('download').addEventListener('click', () => download(grid.view));
searchBox.addEventListener('input', search);
searchBox.addEventListener('keydown', event => {
  if (event.key === 'Enter' || event.key === 'ArrowDown') grid.box.focus();
});
addEventListener('keydown', event => {
  if (event.target instanceof HTMLInputElement || event.defaultPrevented) return;
  if (event.key === '/') {
    event.preventDefault();
    searchBox.focus();
  } else if (event.key === 'a' && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    grid.box.focus();
    steering.selectAll();
  }
});
// Safari offers to copy only where text is selected, unless it is told otherwise.
document.addEventListener('beforecopy', event => document.activeElement === grid.box && event.preventDefault());
document.addEventListener('copy', event => {
  if (document.activeElement !== grid.box || !event.clipboardData) return;
  event.preventDefault();
  copyCells(grid.view, grid.cursor, event.clipboardData);
});
addEventListener('hashchange', () => arrive(readAddress(tables, location.hash)));
addEventListener('resize', () => grid.box.clientWidth > 0 && draw(grid.view));
addEventListener('beforeprint', preparePaper);
arrive(opening);
