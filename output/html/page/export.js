// A view's cells on their way to a spreadsheet, by the clipboard or as a file.

/** @typedef {string | {number: string}} Field A text, or a number with a plain minus and a point. */

/** A spreadsheet would run =1+1, so it gets an apostrophe, as in marrow's own CSV. @type {(text: string) => string} */
const disarmed = text => (/^\s*[=+\-@]./s.test(text) && !/^[+-]\d+(\.\d+)?$/.test(text) ? `'${text}` : text);

/** @type {(text: string) => string} */
const quoted = text => `"${text.replaceAll('"', '""')}"`;

/** @type {(text: string) => string} */
const escaped = text => text.replace(/[&<>]/g, character => `&#${character.charCodeAt(0)};`);

/** @type {(view: View, row: Line, columns: Line[]) => Field[]} */
const valueFields = (view, row, columns) => columns.map(column => {
  const value = view.value(row.member, column.member);
  return isNumber(view.measureAt(row.member, column.member), value) ? {number: value} : value;
});

/** @type {(view: View, columns: Line[]) => string[]} */
const headerFields = (view, columns) => columns.map(column => fullName(view.across.dimension, column.member));

/**
 * Puts the selected cells on the clipboard, under their headers and beside their names.
 * @param {View} view
 * @param {Cursor} cursor
 * @param {DataTransfer} clipboard
 */
function copyCells(view, cursor, clipboard) {
  const {dimension} = view.down;
  const columns = view.columns.slice(...cursor.span('column'));
  const records = view.rows.slice(...cursor.span('row')).map(row => [fullName(dimension, row.member), ...valueFields(view, row, columns)]);
  records.unshift([dimension.name, ...headerFields(view, columns)]);
  // A spreadsheet reads what is pasted in the reader's own manner.
  /** @type {(field: {number: string}) => string} */
  const local = ({number}) => (decimalMark === '.' ? number : number.replace('.', decimalMark));
  /** @type {(field: Field) => string} */
  const asText = field => (typeof field !== 'string' ? local(field) : /["\t\r\n]/.test(field) ? quoted(disarmed(field)) : disarmed(field));
  /** The class keeps 0100 and 2025-04 from becoming a number and a date. @type {(field: Field) => string} */
  const asMarkup = field => (typeof field !== 'string' ? `<td>${local(field)}</td>` : `<td class="text">${escaped(disarmed(field))}</td>`);
  const rows = records.map(record => `<tr>${record.map(asMarkup).join('')}</tr>`).join('');
  clipboard.setData('text/plain', records.map(record => `${record.map(asText).join('\t')}\n`).join(''));
  clipboard.setData('text/html', `<meta charset="utf-8"><style>.text {mso-number-format: "\\@"}</style><table>${rows}</table>`);
}

/** Gives the whole view, with a column for each choice, so that the file says what it holds. @param {View} view */
function viewAsCSV(view) {
  const {columns, choices, down: {dimension}} = view;
  const labelled = dimension.labels.some(Boolean);
  const chosen = choices.map(([, choice]) => choice);
  /** @type {(field: Field) => string} */
  const asText = field => (typeof field !== 'string' ? field.number : field && quoted(disarmed(field)));
  /** @type {(id: string, label: string, rest: Field[]) => string} */
  const line = (id, label, rest) => `${(labelled ? [id, label] : [id]).concat(rest).map(asText).join(',')}\r\n`;
  const header = line(dimension.name, `${dimension.name}_label`, choices.map(([caption]) => caption).concat(headerFields(view, columns)));
  return header + view.rows.map(row => line(dimension.ids[row.member], fullName(dimension, row.member), chosen.concat(valueFields(view, row, columns)))).join('');
}

/** @param {View} view */
function download(view) {
  // Without the byte-order mark, Excel does not take the file for UTF-8.
  const href = URL.createObjectURL(new Blob(['\ufeff', viewAsCSV(view)], {type: 'text/csv;charset=utf-8'}));
  element('a', {href, download: `${view.table.name || 'table'}.csv`}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
