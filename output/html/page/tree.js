// A dimension's members as lines that fold and unfold.

/**
 * @typedef {object} Line A member at one of its places.
 * @property {Link} link
 * @property {number} member
 * @property {number} depth
 * @property {Link[]} siblings Itself included.
 * @property {boolean} total Whether the table has members below it.
 * @property {boolean | undefined} open Undefined if there is nothing to unfold.
 */

class Tree {
  /** @param {Dimension} dimension */
  constructor(dimension) {
    this.dimension = dimension;
    /** @type {Link[][]} */
    this.below = [];
    /** @type {number[][]} */
    this.above = [];
    for (const link of dimension.links) {
      (this.below[link.parent] ??= []).push(link);
      (this.above[link.child] ??= []).push(link.parent);
    }
    /** @type {Link[]} */
    this.roots = dimension.ids.flatMap((_, child) => (this.above[child] ? [] : [{parent: -1, child}]));
    /** @type {Set<Link>} */
    this.open = new Set();
    /** @type {string[] | undefined} */
    this.searchable = undefined;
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
        descend(this.below[link.child] ?? [], depth + 1);
      }
    };
    descend(this.roots, 0);
  }

  /**
   * Unfolds the chosen members and folds the rest. A shared member unfolds only
   * at its first place: all paths together can be exponentially many.
   * @param {(member: number, depth: number) => boolean} chosen
   */
  unfold(chosen) {
    this.open = new Set();
    this.walk((link, depth) => {
      if (this.below[link.child] && chosen(link.child, depth)) this.open.add(link);
    });
  }

  /**
   * Unfolds the first level, and then as many as fit in that many lines.
   * @param {number} lines
   */
  unfoldToFit(lines) {
    /** @type {number[]} */
    const counts = [];
    this.walk((_, depth) => (counts[depth] = (counts[depth] ?? 0) + 1));
    let levels = 0;
    for (let room = lines; levels < counts.length && room >= counts[levels]; levels++) room -= counts[levels];
    this.unfold((_, depth) => depth < Math.max(levels - 1, this.roots.length > lines ? 0 : 1));
  }

  /** @param {Link} link */
  toggle(link) {
    if (!this.open.delete(link)) this.open.add(link);
  }

  /**
   * Marks all that lies above the given members.
   * @param {Iterable<number>} members
   */
  ancestors(members) {
    const marked = new Uint8Array(this.dimension.ids.length);
    /** @param {number} member */
    const climb = member => {
      for (const parent of this.above[member] ?? []) {
        if (marked[parent]) continue;
        marked[parent] = 1;
        climb(parent);
      }
    };
    for (const member of members) climb(member);
    return marked;
  }

  /**
   * Finds the members whose id or label holds the text.
   * @param {string} text
   */
  find(text) {
    const {ids, labels} = this.dimension;
    this.searchable ??= ids.map((id, member) => plain(`${id}\n${labels[member] ?? ''}`));
    const wanted = plain(text);
    return new Set(this.searchable.flatMap((name, member) => (name.includes(wanted) ? [member] : [])));
  }

  /**
   * Lists the lines that are unfolded, among the links that pass.
   * @param {(link: Link) => boolean} passes
   */
  lines(passes) {
    /** @type {Line[]} */
    const lines = [];
    /** @type {(links: Link[], depth: number) => void} */
    const descend = (links, depth) => {
      const siblings = links.filter(passes);
      for (const link of siblings) {
        const below = this.below[link.child];
        const open = below?.some(passes) ? this.open.has(link) : undefined;
        lines.push({link, member: link.child, depth, siblings, total: !!below, open});
        if (open) descend(below, depth + 1);
      }
    };
    descend(this.roots, 0);
    return lines;
  }
}
