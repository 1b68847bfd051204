// What the page is given.

/**
 * @typedef {object} Table
 * @property {string} name
 * @property {string} [title]
 * @property {string[]} [notes]
 * @property {Dimension[]} dimensions
 * @property {Dimension} headings Has a member for each column.
 * @property {Column[]} columns
 *
 * @typedef {object} Dimension Its members are indexes into ids and labels.
 * @property {string} name
 * @property {boolean} [calendar]
 * @property {string[]} ids
 * @property {string[]} labels Empty where the id serves.
 * @property {Record<number, string>} [parts] The last part of an id that is a path.
 * @property {Record<number, string>} [heads] The rest of that path, unless it is a member too.
 * @property {Record<number, 'calculated' | 'other'>} [kinds]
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
 * @property {string} measure The same as the name, except in a pivot.
 * @property {string} [member] The id of a pivot's member.
 * @property {string[]} values One per row. Numbers stay text, to keep every digit.
 * @property {string[]} [words] The values that are not numbers.
 * @property {boolean} [date] The values are days, such as 2026-03-31.
 * @property {number} [places] How many to show of a float.
 */

/** The name that tells a member from all others. @type {(dimension: Dimension, member: number) => string} */
const fullName = (dimension, member) => dimension.labels[member] || dimension.ids[member];

/** The name that is enough beside its parent. @type {(dimension: Dimension, member: number) => string} */
const shortName = (dimension, member) => dimension.parts?.[member] ?? fullName(dimension, member);

/** The small print after a short name. @type {(dimension: Dimension, member: number) => string} */
const hint = (dimension, member) => (dimension.labels[member] ? dimension.ids[member] : dimension.heads?.[member] ?? '');

/** @type {(dimension: Dimension, member: number) => boolean} */
const isCalculated = (dimension, member) => dimension.kinds?.[member] === 'calculated';

/** @type {(column: Column, value: string) => boolean} */
const isNumber = (column, value) => /^-?\d+(\.\d+)?$/.test(value) && !column.words?.includes(value);

/**
 * Makes a function work its answer out once for each object.
 * @template {object} Key
 * @template Answer
 * @param {(key: Key) => Answer} work
 * @returns {(key: Key) => Answer}
 */
function remembered(work) {
  const answers = new WeakMap();
  return key => {
    if (!answers.has(key)) answers.set(key, work(key));
    return answers.get(key);
  };
}

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** The whole numbers from the first up to, but without, the last. @type {(from: number, to: number) => number[]} */
const range = (from, to) => Array.from({length: Math.max(0, to - from)}, (_, i) => from + i);
