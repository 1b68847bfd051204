// Which members are unfolded: a rule, and the reader's exceptions to it. That keeps an address short.

class Folding {
  /**
   * A shared member unfolds only at its first place: all paths together can be exponentially many.
   * @param {Tree} tree
   * @param {number | Uint8Array} rule How many levels to unfold, or a mark on each member to unfold.
   */
  constructor(tree, rule) {
    this.tree = tree;
    this.rule = rule;
    /** @type {Set<Link>} */
    this.ruled = new Set();
    /** @type {Set<Link>} */
    this.exceptions = new Set();
    tree.walk((link, depth) => {
      if (tree.below[link.child] && (typeof rule === 'number' ? depth < rule : rule[link.child])) this.ruled.add(link);
    });
  }

  /** @param {Link} link */
  isOpen(link) {
    return this.ruled.has(link) !== this.exceptions.has(link);
  }

  /** @param {Link} link */
  toggle(link) {
    if (!this.exceptions.delete(link)) this.exceptions.add(link);
  }
}
