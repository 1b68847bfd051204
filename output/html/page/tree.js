// A dimension's members as lines.

/**
 * @typedef {object} Line A member at one of its places.
 * @property {Link} link
 * @property {number} member
 * @property {number} depth
 * @property {Link[]} siblings Itself included.
 * @property {boolean} total Whether the table has members below it.
 * @property {boolean | undefined} open Undefined if there is nothing to unfold.
 */

/** @type {(dimension: Dimension) => Tree} */
const treeOf = remembered(dimension => new Tree(dimension));

/** @type {(dimension: Dimension) => string[]} */
const searchable = remembered(dimension => dimension.ids.map((id, member) => {
  const name = shortName(dimension, member);
  return plain(name === id ? id : `${id}\n${name}`);
}));

class Tree {
  /** @param {Dimension} dimension */
  constructor(dimension) {
    this.dimension = dimension;
    /** The links from each member to its children. @type {Link[][]} */
    this.below = new Array(dimension.ids.length);
    /** The links from its parents. @type {Link[][]} */
    this.above = new Array(dimension.ids.length);
    for (const link of dimension.links) {
      (this.below[link.parent] ??= []).push(link);
      (this.above[link.child] ??= []).push(link);
    }
    /** @type {Link[]} */
    this.roots = [];
    for (const child of dimension.ids.keys()) {
      if (!this.above[child]) this.roots.push({parent: -1, child});
    }
    /** Whether one member is over all the rest. Units and currencies have none such. */
    this.hasTotal = this.roots.filter(link => !isCalculated(dimension, link.child)).length <= 1;
  }

  /**
   * Visits each member once, at its first place, parents first.
   * @param {(link: Link, depth: number) => void} visit
   */
  walk(visit) {
    const seen = new Uint8Array(this.dimension.ids.length);
    /** @type {(links: Link[], depth: number) => void} */
    const descend = (links, depth) => {
      for (const link of links) {
        if (seen[link.child]) continue;
        seen[link.child] = 1;
        visit(link, depth);
        if (this.below[link.child]) descend(this.below[link.child], depth + 1);
      }
    };
    descend(this.roots, 0);
  }

  /**
   * Counts the levels to unfold: the first, and then as many as fit in that many lines.
   * @param {number} lines
   */
  levelsToFit(lines) {
    /** @type {number[]} */
    const counts = [];
    this.walk((_, depth) => (counts[depth] = (counts[depth] ?? 0) + 1));
    let levels = 0;
    for (let room = lines; levels < counts.length && room >= counts[levels]; levels++) room -= counts[levels];
    return Math.max(levels - 1, this.roots.length > lines ? 0 : 1);
  }

  /**
   * Marks all that lies above the marked members.
   * @param {Uint8Array} members
   */
  ancestors(members) {
    const marked = new Uint8Array(members.length);
    /** @param {number} member */
    const climb = member => {
      for (const {parent} of this.above[member] ?? []) {
        if (marked[parent]) continue;
        marked[parent] = 1;
        climb(parent);
      }
    };
    members.forEach((mark, member) => mark && climb(member));
    return marked;
  }

  /**
   * Marks the members whose id or label holds the text. "Ohio" marks Ohio, and not each path that starts with it.
   * @param {string} text
   */
  find(text) {
    const wanted = plain(text.trim());
    const names = searchable(this.dimension);
    const {parts, heads} = this.dimension;
    /** @param {number} member */
    const onlyInherits = member => parts?.[member] && !heads?.[member] && !plain(parts[member]).includes(wanted) &&
      this.above[member]?.some(({parent}) => names[parent].includes(wanted));
    return new Uint8Array(names.length).map((_, member) => Number(names[member].includes(wanted) && !onlyInherits(member)));
  }

  /**
   * Lists the lines that are unfolded, among the links that pass.
   * @param {Folding} folding
   * @param {(link: Link) => boolean} passes
   */
  lines(folding, passes) {
    /** @type {Line[]} */
    const lines = [];
    /** @type {(links: Link[], depth: number) => void} */
    const descend = (links, depth) => {
      const siblings = links.filter(passes);
      for (const link of siblings) {
        const below = this.below[link.child];
        const open = below?.some(passes) ? folding.isOpen(link) : undefined;
        lines.push({link, member: link.child, depth, siblings, total: !!below, open});
        if (open) descend(below, depth + 1);
      }
    };
    descend(this.roots, 0);
    return lines;
  }
}
