// The bars beside the rows' names.

/**
 * Returns a function that gives a row's size from -1 to 1, against the largest of its siblings.
 * Measures and calculated rows have no bar, since each has a unit of its own.
 * @param {View} view
 * @returns {(row: Line) => number}
 */
function barSizes(view) {
  const {barred, down} = view;
  if (!barred || down.index === MEASURES) return () => 0;
  /** @param {Link} link */
  const size = link => (isCalculated(down.dimension, link.child) ? 0 : view.number(link.child, barred.member) || 0);
  /** @type {(siblings: Link[]) => number} */
  const largest = remembered(siblings => siblings.reduce((most, link) => Math.max(most, Math.abs(size(link))), 0));
  return row => (row.depth === 0 && (down.tree.hasTotal || row.siblings.length === 1) ? 0 : size(row.link) / largest(row.siblings) || 0);
}

/** @type {(size: number, depth: number) => HTMLElement} */
function drawBar(size, depth) {
  const bar = element('div', {class: classes('bar', `depth${depth % 3}`, size < 0 && 'negative')});
  bar.style.width = `${Math.abs(size) * 100}%`;
  return bar;
}
