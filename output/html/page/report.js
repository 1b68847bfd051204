// The tabs and controls around the grid.

/** A dimension with more members than these is picked by typing. */
const MOST_OPTIONS = 2000;

/** @type {(id: string) => HTMLElement} */
const byID = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Table[]} */
const tables = JSON.parse(byID('tables').textContent ?? '');
const views = [new View(tables[0])];
const grid = new Grid(byID('grid'), byID('status'), views[0]);
const searchBox = /** @type {HTMLInputElement} */ (byID('search'));

/**
 * @param {string} id
 * @param {[value: number, text: string][]} options
 * @param {number} chosen
 * @param {(value: number) => void} choose
 */
function select(id, options, chosen, choose) {
  const list = element('select', {id}, ...options.map(([value, text]) => element('option', {value}, text)));
  list.value = String(chosen);
  list.addEventListener('change', () => choose(Number(list.value)));
  return list;
}

/**
 * Offers the members that fit what has been typed.
 * @param {string} id
 * @param {Tree} tree
 * @param {number} chosen
 * @param {(member: number) => void} choose
 */
function typeahead(id, tree, chosen, choose) {
  const {ids, labels} = tree.dimension;
  const box = element('input', {id, list: `${id}-offers`, value: ids[chosen], autocomplete: 'off'});
  const offers = element('datalist', {id: `${id}-offers`});
  box.addEventListener('focus', () => box.select());
  box.addEventListener('blur', () => (box.value = ids[chosen]));
  box.addEventListener('input', () => {
    const found = [...tree.find(box.value)].slice(0, 50);
    offers.replaceChildren(...found.map(member => element('option', {value: ids[member]}, labels[member])));
    if (ids.includes(box.value)) choose((chosen = ids.indexOf(box.value)));
  });
  return element('span', {}, box, offers);
}

/** @type {(name: string, control: HTMLElement) => HTMLElement} */
const labelled = (name, control) => element('label', {}, element('span', {class: 'caption'}, name), control);

/**
 * @param {View} view
 * @param {number} index
 */
function memberPicker(view, index) {
  const dimension = view.table.dimensions[index];
  const tree = new Tree(dimension);
  /** @param {number} member */
  const choose = member => {
    view.picks[index] = member;
    view.slice();
    grid.refresh();
  };
  if (dimension.ids.length > MOST_OPTIONS) return labelled(dimension.name, typeahead(`pick-${index}`, tree, view.picks[index], choose));
  /** @type {[number, string][]} */
  const options = [];
  tree.walk(({child}, depth) => options.push([child, '\u2003'.repeat(Math.min(depth, DEEPEST_INDENT)) + memberName(dimension, child)]));
  return labelled(dimension.name, select(`pick-${index}`, options, view.picks[index], choose));
}

/** @param {View} view */
function axisPickers(view) {
  /** @type {[number, string][]} */
  const names = view.table.dimensions.map((dimension, i) => [i, dimension.name]);
  if (names.length < 2) return [];
  /** @type {(down: number, across: number, id: string) => void} */
  const turn = (down, across, id) => {
    view.turn(down, across);
    show(view);
    byID(id).focus();
  };
  const narrow = names.filter(([i]) => view.canGoAcross(i));
  return [
    labelled('Down', select('down', [...names, [AS_LISTED, 'All rows']], view.down, down => turn(down, view.across, 'down'))),
    labelled('Across', select('across', [...narrow, [AS_LISTED, 'Measures']], view.across, across => turn(view.down, across, 'across'))),
  ];
}

/** @param {View} view */
function measurePickers(view) {
  const {columns} = view.table;
  if (view.across === AS_LISTED) return [];
  return [labelled('Measure', select('measure', columns.map((column, i) => [i, column.name]), view.measure, measure => {
    view.measure = measure;
    view.arrange();
    grid.refresh();
  }))];
}

/** @param {View} view */
function show(view) {
  byID('pickers').replaceChildren(...axisPickers(view), ...measurePickers(view), ...view.picked().map(i => memberPicker(view, i)));
  tabs.forEach((tab, i) => tab.setAttribute('aria-current', String(tables[i] === view.table)));
  searchBox.value = view.search;
  grid.show(view);
}

/** @param {boolean} open */
function unfoldAll(open) {
  const {view} = grid;
  // A lone root stays open: folded, it would be all there is to see.
  view.downTree.unfold((_, depth) => open || (depth === 0 && view.downTree.roots.length === 1));
  view.arrange();
  grid.show(view);
}

const tabs = tables.map((table, i) => {
  const tab = element('button', {type: 'button'}, table.name);
  tab.addEventListener('click', () => show((views[i] ??= new View(table))));
  return tab;
});

byID('tabs').append(...tabs);
byID('fold').addEventListener('click', () => unfoldAll(false));
byID('unfold').addEventListener('click', () => unfoldAll(true));
searchBox.addEventListener('input', () => {
  grid.view.find(searchBox.value);
  grid.show(grid.view);
});
searchBox.addEventListener('keydown', event => {
  if (event.key === 'Enter' || event.key === 'ArrowDown') grid.box.focus();
});
addEventListener('keydown', event => {
  if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  searchBox.focus();
});
show(views[0]);
