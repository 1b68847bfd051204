// The pickers above the grid.

/** @type {(name: string, control: HTMLElement, small?: string) => HTMLElement} */
const labelled = (name, control, small) =>
  element('label', {}, element('span', {class: 'caption'}, name, small ? element('small', {}, ` ${small}`) : ''), control);

/** @type {(table: Table) => [index: number, name: string][]} */
const sideOptions = table => [
  ...table.dimensions.map((dimension, i) => [i, dimension.name]),
  ...table.columns.length > 0 ? [[MEASURES, table.headings.name]] : [],
  ...table.dimensions.length === 1 ? [] : [[ALL_ROWS, 'All rows']],
];

/**
 * Lets the reader choose what goes down and across. The other side gives way if it must, by swapping if it can.
 * @param {View} view
 * @param {(down: number, across: number) => void} turn
 */
function sidePickers({table, down, across}, turn) {
  const options = sideOptions(table);
  if (table.columns.length === 0 && options.length < 2) return [];
  const others = [MEASURES, ...options.map(([index]) => index)];
  /** @param {number} index */
  const turnDown = index => {
    const facing = [across.index, ...index === across.index ? [down.index] : [], ...others].find(other => canFace(table, index, other));
    if (facing !== undefined) turn(index, facing);
  };
  /** @param {number} index */
  const turnAcross = index => {
    const facing = [down.index, ...index === down.index ? [across.index] : [], ...others.slice(1)].find(other => canFace(table, other, index));
    if (facing !== undefined) turn(facing, index);
  };
  const mayGoDown = options.filter(([index]) => others.some(other => canFace(table, index, other)));
  const disabled = canFace(table, across.index, down.index) ? undefined : '';
  const swap = element('button', {id: 'swap', type: 'button', title: 'Swap rows and columns', 'aria-label': 'Swap rows and columns', disabled},
    shape('svg', {viewBox: '0 0 16 16', 'aria-hidden': true}, shape('path', {d: 'M2 5h11M10 2l3 3-3 3M14 11H3M6 8l-3 3 3 3'})));
  swap.addEventListener('click', () => turn(across.index, down.index));
  return [element('div', {id: 'sides'},
    labelled('Down', select('down', mayGoDown, down.index, turnDown)),
    swap,
    labelled('Across', select('across', options.filter(([index]) => canGoAcross(table, index)), across.index, turnAcross)))];
}

/**
 * Lets the reader choose the measure, and a member of each dimension that is on neither side.
 * @param {View} view
 * @param {() => void} changed
 */
function slicePickers(view, changed) {
  const {dimensions, headings} = view.table;
  const pickers = view.picked.map(i => labelled(dimensions[i].name, memberPicker(`pick-${i}`, dimensions[i], view.picks[i], member => {
    view.picks[i] = member;
    view.slice();
    changed();
  }), treeOf(dimensions[i]).hasTotal ? '' : '(no total)'));
  if (!view.picksMeasure) return pickers;
  const caption = view.table.columns[0].member === undefined ? 'Measure' : headings.name;
  return [labelled(caption, memberPicker('measure', headings, view.measure, measure => {
    view.measure = measure;
    changed();
  })), ...pickers];
}
