// A view as the part of the address after #. It holds names and never values, so a
// link also works on next month's report, as far as its members are still there.

/** @type {(table: Table, index: number) => string} */
const sideName = (table, index) => table.dimensions[index]?.name ?? (index === MEASURES ? '(measures)' : '(rows)');

/** A table's review and its check have the same name. @type {(tables: Table[], table: Table) => string} */
function tableName(tables, table) {
  const earlier = tables.filter(other => other.name === table.name).indexOf(table);
  return earlier ? `${table.name} (${earlier + 1})` : table.name;
}

/** Names a member, and its parent if it has several. @type {(tree: Tree, link: Link) => string} */
const linkName = ({above, dimension: {ids}}, link) =>
  (above[link.child]?.length > 1 ? `${ids[link.parent]}\n` : '') + ids[link.child];

/** @type {(address: URLSearchParams, key: string, folding: Folding) => void} */
function writeFolding(address, key, {tree, rule, exceptions}) {
  if (typeof rule === 'number' && tree.dimension.links.length > 0) address.set(key, rule === Infinity ? 'all' : String(rule));
  for (const link of exceptions) address.append(`${key}.but`, linkName(tree, link));
}

/** @type {(address: URLSearchParams, key: string, otherwise: Folding) => Folding} */
function readFolding(address, key, otherwise) {
  const {tree} = otherwise;
  const levels = address.get(key) === 'all' ? Infinity : parseInt(address.get(key) ?? '', 10);
  const folding = levels >= 0 && levels !== otherwise.rule ? new Folding(tree, levels) : otherwise;
  const names = new Set(address.getAll(`${key}.but`));
  if (names.size > 0) {
    folding.exceptions = new Set(tree.roots.concat(tree.dimension.links).filter(link => tree.below[link.child] && names.has(linkName(tree, link))));
  }
  return folding;
}

/** @type {(tables: Table[], view: View) => string} */
function writeAddress(tables, view) {
  const {table, down, across} = view;
  const address = new URLSearchParams({table: tableName(tables, table), down: sideName(table, down.index), across: sideName(table, across.index)});
  if (view.picksMeasure) address.set('measure', table.headings.ids[view.measure]);
  for (const i of view.picked) {
    const {name, ids} = table.dimensions[i];
    if (ids.length > 0) address.set(`at.${name}`, ids[view.picks[i]]);
  }
  writeFolding(address, 'rows', down.folding);
  writeFolding(address, 'columns', across.folding);
  if (down.search) {
    address.set('search', down.search.text);
    writeFolding(address, 'found', down.search.folding);
  }
  if (view.barChoice >= 0) address.set('bars', across.dimension.ids[view.barChoice]);
  if (view.charted) address.set('chart', 'open');
  for (const member of view.charted ?? []) address.append('chart.row', down.dimension.ids[member]);
  return `#${address}`;
}

/**
 * @param {Table[]} tables
 * @param {string} hash
 * @returns {{view: View, missing: string[]}} Missing are the names in the address that the report lacks.
 */
function readAddress(tables, hash) {
  const address = new URLSearchParams(hash.slice(1));
  /** @type {string[]} */
  const missing = [];
  /** @type {(names: string[], name: string | null) => number | undefined} */
  const find = (names, name) => {
    const found = name === null ? -1 : names.indexOf(name);
    if (name !== null && found < 0) missing.push(name);
    return found < 0 ? undefined : found;
  };
  const table = tables[find(tables.map(table => tableName(tables, table)), address.get('table')) ?? 0];
  const indexes = [...table.dimensions.keys(), MEASURES, ALL_ROWS];
  const names = indexes.map(index => sideName(table, index));
  const first = firstSides(table);
  const [down, across] = ['down', 'across'].map((key, i) => indexes[find(names, address.get(key)) ?? -1] ?? first[i]);
  const view = new View(table, canFace(table, down, across) ? [down, across] : first);
  view.measure = find(table.headings.ids, address.get('measure')) ?? 0;
  view.picks = table.dimensions.map(({name, ids}, i) => find(ids, address.get(`at.${name}`)) ?? view.picks[i]);
  view.down.folding = readFolding(address, 'rows', view.down.folding);
  view.across.folding = readFolding(address, 'columns', view.across.folding);
  view.down.find(address.get('search') ?? '');
  if (view.down.search) view.down.search.folding = readFolding(address, 'found', view.down.search.folding);
  view.barChoice = find(view.across.dimension.ids, address.get('bars')) ?? -1;
  if (address.has('chart')) view.charted = address.getAll('chart.row').slice(0, MOST_CHARTED).flatMap(id => find(view.down.dimension.ids, id) ?? []);
  view.slice();
  return {view, missing};
}
