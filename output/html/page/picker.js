// Controls that choose one of several things.

/** A dimension with more members than these gets a picker that can be searched. */
const MOST_OPTIONS = 40;
const MOST_OFFERS = 200;

/**
 * @param {string} id
 * @param {[value: number, text: string][]} options
 * @param {number} chosen
 * @param {(value: number) => void} choose
 */
function select(id, options, chosen, choose) {
  const list = element('select', {id}, ...options.map(([value, text]) => element('option', {value}, text)));
  list.value = String(chosen);
  list.addEventListener('change', () => choose(Number(list.value)));
  return list;
}

/** @type {(id: string, dimension: Dimension, chosen: number, choose: (member: number) => void) => HTMLElement} */
function memberPicker(id, dimension, chosen, choose) {
  if (dimension.ids.length > MOST_OPTIONS) return new Finder(id, dimension, chosen, choose).root;
  /** @type {[number, string][]} */
  const options = [];
  treeOf(dimension).walk(({child}, depth) => {
    const name = (dimension.heads?.[child] ? fullName : shortName)(dimension, child);
    options.push([child, '\u2003'.repeat(Math.min(depth, DEEPEST_INDENT)) + (isCalculated(dimension, child) ? `= ${name}` : name)]);
  });
  return select(id, options, chosen, choose);
}

/** Reports whether a text is all of the id or the name, which are the lines of a searchable. @type {(lines: string, text: string) => boolean} */
const isNamed = (lines, text) => lines === text || lines.startsWith(`${text}\n`) || lines.endsWith(`\n${text}`);

/** A box that offers the members which fit what is typed. While its list is closed, it names the chosen one. */
class Finder {
  /**
   * @param {string} id
   * @param {Dimension} dimension
   * @param {number} chosen
   * @param {(member: number) => void} choose
   */
  constructor(id, dimension, chosen, choose) {
    this.dimension = dimension;
    this.chosen = chosen;
    this.choose = choose;
    /** @type {number[]} */
    this.offers = [];
    /** The offer that the arrow keys are on. */
    this.active = -1;
    this.box = element('input', {id, role: 'combobox', 'aria-controls': `${id}-offers`, 'aria-autocomplete': 'list', autocomplete: 'off'});
    this.list = element('div', {id: `${id}-offers`, role: 'listbox', tabindex: -1});
    this.message = element('p', {role: 'status'});
    this.popup = element('div', {class: 'offers'}, this.message, this.list);
    this.root = element('span', {class: 'finder'}, this.box, this.popup);
    this.box.addEventListener('focus', () => this.box.select());
    this.box.addEventListener('click', () => this.popup.hidden && this.browse());
    this.box.addEventListener('input', () => this.offer(this.box.value));
    this.box.addEventListener('keydown', event => this.press(event));
    this.box.addEventListener('blur', () => this.close());
    // The box must keep the focus, or the list would close before the click ends.
    this.popup.addEventListener('mousedown', event => event.preventDefault());
    this.popup.addEventListener('click', event => event.preventDefault());
    this.close();
  }

  close() {
    this.box.value = fullName(this.dimension, this.chosen);
    this.box.title = this.box.value;
    this.box.ariaExpanded = 'false';
    this.box.removeAttribute('aria-activedescendant');
    this.popup.hidden = true;
  }

  browse() {
    this.box.select();
    this.offer('');
  }

  /** Offers the members that hold a text. Those that are named just so come first. @param {string} text */
  offer(text) {
    const {dimension} = this;
    const wanted = plain(text.trim());
    const names = searchable(dimension);
    const found = range(0, names.length).filter(member => names[member].includes(wanted));
    const direct = treeOf(dimension).find(text);
    const named = found.filter(member => isNamed(names[member], wanted));
    const exact = named.filter(member => dimension.ids[member] === text.trim());
    const ranks = [exact, named, found.filter(member => direct[member]), found];
    this.offers = [...new Set(ranks.flatMap(rank => rank.slice(0, MOST_OFFERS)))].slice(0, MOST_OFFERS);
    this.list.replaceChildren(...this.offers.map((member, i) => this.drawOffer(member, i)));
    const sure = ranks.find(rank => rank.length > 0)?.length === 1;
    this.message.textContent = found.length === 0 ? `No member matches “${text.trim()}”.` :
      `${counted(found.length, 'member')}${sure ? '' : '. Choose one, or type more.'}`;
    this.box.ariaExpanded = 'true';
    this.popup.hidden = false;
    this.highlight(sure ? 0 : -1);
  }

  /** @type {(member: number, i: number) => HTMLElement} */
  drawOffer(member, i) {
    const {dimension} = this;
    const path = dimension.parts?.[member] ? dimension.ids[treeOf(dimension).above[member]?.[0].parent] : '';
    const option = element('div', {id: `${this.list.id}-${i}`, role: 'option', class: dimension.kinds?.[member]},
      drawName(dimension, member, hint(dimension, member) || (path ?? '')));
    option.addEventListener('click', () => this.take(member));
    return option;
  }

  /** @param {number} active */
  highlight(active) {
    this.active = active;
    [...this.list.children].forEach((option, i) => (option.ariaSelected = String(i === active)));
    this.list.children[active]?.scrollIntoView({block: 'nearest'});
    this.box.setAttribute('aria-activedescendant', this.list.children[active]?.id ?? '');
  }

  /** @param {number} member */
  take(member) {
    this.chosen = member;
    this.close();
    this.box.select();
    this.choose(member);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    /** @param {number} by */
    const step = by => (this.popup.hidden ? this.browse() : this.highlight(clamp(this.active + by, 0, this.offers.length - 1)));
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      Enter: () => !this.popup.hidden && this.active in this.offers && this.take(this.offers[this.active]),
      Escape: () => this.close(),
    };
    if (!actions[event.key] || event.isComposing) return;
    event.preventDefault();
    actions[event.key]();
  }
}
