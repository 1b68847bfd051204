// How values read, and when two texts are alike.

const wholeFormat = new Intl.NumberFormat(undefined, {numberingSystem: 'latn'});
const decimalMark = wholeFormat.format(0.5)[1];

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

/** Gives a value with all its digits. @type {(column: Column, value: string) => string} */
const inFull = (column, value) => (isNumber(column, value) ? grouped(value) : value || 'no value');

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${wholeFormat.format(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Letters that Unicode does not take apart, as they are typed without them. @type {Record<string, string>} */
const TYPED_AS = {
  ł: 'l', ø: 'o', đ: 'd', ð: 'd', ħ: 'h', ı: 'i', ŧ: 't', ŋ: 'n', ə: 'e', ß: 'ss', æ: 'ae', œ: 'oe', þ: 'th', ς: 'σ',
  '’': "'", '‘': "'", 'ʻ': "'", '–': '-', '—': '-', '−': '-',
};

/**
 * Drops case and accents, for searching: Łódź is lodz.
 * @param {string} text
 */
function plain(text) {
  if (/^[\0-~]*$/.test(text)) return text.toLowerCase();
  return text.normalize('NFKD').toLowerCase().replace(/\p{M}/gu, '').replace(/[^\0-~]/g, letter => TYPED_AS[letter] ?? letter);
}
