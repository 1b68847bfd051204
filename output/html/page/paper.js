// Sets a view for printing, as real tables, whose headers a browser repeats on each page.

/** The width of upright A4 or Letter within its margins. A script cannot learn the paper that the reader will choose. */
const PAPER_WIDTH = 690;

/** Printed text is this much smaller than the text that was measured. */
const PAPER_SCALE = 11 / 14;
const PAPER_INDENT = 12;
const MOST_PRINTED_CELLS = 100_000;
const MOST_PRINTED_ROWS = 5000;

/** Says what is picked and searched for. @param {View} view */
function describeView(view) {
  const choices = view.choices.map(([caption, choice]) => `${caption}: ${choice}`);
  const search = view.down.search ? [`Search: “${view.down.search.text.trim()}”`] : [];
  return [view.table.title ?? view.table.name, ...choices, ...search];
}

/**
 * Splits the columns into bands that each fit the paper beside the names.
 * @param {View} view
 * @returns {{name: number, bands: number[][]}}
 */
function fitPaper(view) {
  const padding = 12;
  const count = view.columns.length;
  const column = Math.max(widestValueIn(view), Math.min(widestHeader(view.across), 120)) * PAPER_SCALE + padding;
  const name = clamp(widestRowName(view.down, PAPER_INDENT / PAPER_SCALE) * PAPER_SCALE + padding, 100, Math.max(200, PAPER_WIDTH - count * column));
  const bandCount = Math.max(1, Math.ceil(count / Math.max(1, Math.floor((PAPER_WIDTH - name) / column + 0.001))));
  const each = Math.ceil(count / bandCount);
  return {name, bands: range(0, bandCount).map(i => range(i * each, Math.min(count, (i + 1) * each)))};
}

/** @type {(view: View, row: Line, columns: Line[]) => HTMLElement} */
function printedRow(view, row, columns) {
  const name = element('th', {scope: 'row'}, ...rowLabel(view.down, row));
  name.style.paddingLeft = `${4 + Math.min(row.depth, DEEPEST_INDENT) * PAPER_INDENT}px`;
  const cells = columns.map(column => shownValue(view, row, column)).map(({text, look}) => element('td', {class: look}, text));
  return element('tr', {class: lineClasses(view.down, row)}, name, ...cells);
}

/** @type {(view: View, rows: Line[], columns: Line[], caption: string[], nameWidth: number) => HTMLElement} */
function printedBand(view, rows, columns, caption, nameWidth) {
  const corner = element('th', {scope: 'col'}, ...cornerLabel(view.down));
  corner.style.width = `${nameWidth}px`;
  const headers = columns.map(line => element('th', {scope: 'col', class: classes('value', lineClasses(view.across, line))}, ...columnLabel(view.across, line)));
  const colspan = columns.length + 1;
  const hides = rows.some(row => columns.some(column => view.value(row.member, column.member) === 'x'));
  return element('table', {},
    element('thead', {},
      element('tr', {}, element('td', {class: 'about', colspan}, [...caption, ...hides ? ['x: hidden'] : []].join(' · '))),
      element('tr', {class: 'head'}, corner, ...headers)),
    element('tbody', {}, ...rows.map(row => printedRow(view, row, columns))));
}

/** Every column is printed. If rows are left out, every page says so. @param {View} view */
function drawPaper(view) {
  const {name, bands} = fitPaper(view);
  const rows = view.rows.slice(0, clamp(Math.floor(MOST_PRINTED_CELLS / view.columns.length), 1, MOST_PRINTED_ROWS));
  const cut = rows.length < view.rows.length ? [`Only the first ${wholeFormat.format(rows.length)} of ${counted(view.rows.length, 'row')}`] : [];
  const tables = bands.map(band => {
    const part = bands.length > 1 ? [`Columns ${band[0] + 1} to ${band[band.length - 1] + 1} of ${view.columns.length}`] : [];
    return printedBand(view, rows, band.map(column => view.columns[column]), [...describeView(view), ...part, ...cut], name);
  });
  return view.charted ? [drawChart(view, PAPER_WIDTH), ...tables] : tables;
}
