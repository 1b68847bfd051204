// What the page is given, and how its values read.

/**
 * @typedef {object} Table
 * @property {string} name
 * @property {Dimension[]} dimensions
 * @property {Column[]} columns
 *
 * @typedef {object} Dimension Its members are indexes into ids and labels.
 * @property {string} name
 * @property {string[]} ids
 * @property {string[]} labels Empty where the id serves.
 * @property {Link[]} links
 * @property {number[]} rows The member of each of the table's rows.
 *
 * @typedef {object} Link
 * @property {number} parent
 * @property {number} child
 * @property {string} [weight] Absent for 1.
 *
 * @typedef {object} Column
 * @property {string} name
 * @property {string[]} values One per row. Numbers stay text, to keep every digit.
 * @property {string[]} [words] The values that are not numbers.
 * @property {number} [places] How many to show of a float.
 */

const wholeFormat = new Intl.NumberFormat(undefined, {numberingSystem: 'latn'});
const decimalMark = wholeFormat.format(0.5)[1];

/** @type {(column: Column, value: string) => boolean} */
const isNumber = (column, value) => !column.words?.includes(value) && /^-?\d/.test(value);

/**
 * Groups a number's digits in the reader's manner, without rounding it.
 * @param {string} number
 */
function grouped(number) {
  const [whole, fraction] = number.replace('-', '').split('.');
  return (number[0] === '-' ? '−' : '') + wholeFormat.format(BigInt(whole)) + (fraction ? decimalMark + fraction : '');
}

/**
 * Gives a value as its cell shows it.
 * @param {Column} column
 * @param {string} value
 */
function display(column, value) {
  if (!isNumber(column, value)) return value;
  const size = Math.abs(Number(value));
  if (!column.places) return grouped(value);
  if (size >= 1e21 || (size > 0 && size < 10 ** -column.places)) return Number(value).toExponential(2).replace('.', decimalMark);
  return grouped(Number(value).toFixed(column.places));
}

/** @type {(dimension: Dimension, member: number) => string} */
const memberName = (dimension, member) => dimension.labels[member] || dimension.ids[member];

/** Drops case and accents, for searching. @type {(text: string) => string} */
const plain = text => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

/** @type {(name: string, ids: string[]) => Dimension} */
const flatDimension = (name, ids) => ({name, ids, labels: [], links: [], rows: []});

/**
 * Makes an element. Texts become text nodes, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined>} attributes
 * @param {...(Node | string)} children
 */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(name, String(value));
  }
  for (const child of children) made.append(child);
  return made;
}
