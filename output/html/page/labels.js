// How members and values look, on the screen and on paper alike.

const DEEPEST_INDENT = 12;

/** @type {(link: Link) => string} */
const sign = ({weight}) => (!weight ? '' : weight === '-1' ? '−' : `×${grouped(weight)}`);

/** Gives a member's sign in its parent, or marks it as calculated. @type {(dimension: Dimension, link: Link) => Node | string} */
function badge(dimension, link) {
  if (isCalculated(dimension, link.child)) return element('span', {class: 'weight', title: 'Calculated, and part of no total'}, '=');
  return link.weight ? element('span', {class: 'weight', title: `Counts ${grouped(link.weight)} times in its parent’s sums`}, sign(link)) : '';
}

/** @type {(dimension: Dimension, member: number, small: string) => HTMLElement} */
const drawName = (dimension, member, small) => element('span', {class: 'label', title: fullName(dimension, member)},
  element('bdi', {}, shortName(dimension, member)), small && ' ', small && element('small', {class: dimension.labels[member] ? 'id' : undefined}, small));

/** @type {(side: Side, line: Line) => (Node | string)[]} */
const rowLabel = ({dimension}, line) => [drawName(dimension, line.member, hint(dimension, line.member)), badge(dimension, line.link)];

/** @type {(side: Side, line: Line) => (Node | string)[]} */
const columnLabel = ({dimension}, line) => [drawName(dimension, line.member, dimension.heads?.[line.member] ?? ''), badge(dimension, line.link)];

/** @type {(side: Side) => (Node | string)[]} */
const cornerLabel = side => [element('span', {class: 'label'},
  element('bdi', {}, side.dimension.name), side.lacksTotal ? ' ' : '', side.lacksTotal ? element('small', {}, 'no total') : '')];

/** @type {(side: Side, line: Line) => string} */
const lineClasses = ({dimension}, line) => classes(line.total && 'total', dimension.kinds?.[line.member]);

/** @type {(view: View, row: Line, column: Line) => {text: string, look: string}} */
function shownValue(view, row, column) {
  const measure = view.measureAt(row.member, column.member);
  const value = view.value(row.member, column.member);
  const kind = isNumber(measure, value) ? value[0] === '-' && 'negative' : !measure.date && 'word';
  return {text: display(measure, value), look: classes('value', kind, lineClasses(view.across, column))};
}

/** Lists a table's notes, and explains the looks that the view has. @param {View} view */
function drawNotes({table, down, across}) {
  const kinds = new Set([table.headings, ...table.dimensions].flatMap(dimension => Object.values(dimension.kinds ?? {})));
  const notes = [
    ...table.notes ?? [],
    kinds.has('calculated') && '= marks what is calculated from other members. It is part of no total.',
    kinds.has('other') && '(other) is all that the listed members leave of their total.',
    across.lacksTotal && down.index !== ALL_ROWS && `The table has no total over ${across.dimension.name}.`,
  ];
  return notes.flatMap(note => (note ? [element('p', {}, note)] : []));
}
