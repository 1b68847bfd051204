// Makes elements. Texts become text nodes, never markup.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/** @type {(id: string) => HTMLElement} */
const byID = id => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {Element} Made
 * @param {Made} made
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function fill(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(name, String(value));
  }
  for (const child of children) {
    if (child) made.append(child);
  }
  return made;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Node | string)} children
 */
function element(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** Makes a part of a drawing. @type {(tag: string, attributes: Attributes, ...children: (Node | string)[]) => SVGElement} */
const shape = (tag, attributes, ...children) => fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** Joins the names of classes that apply. @type {(...names: (string | false | undefined)[]) => string} */
const classes = (...names) => names.filter(Boolean).join(' ');
