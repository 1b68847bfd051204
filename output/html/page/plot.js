// What the chart of a view shows.

/**
 * @typedef {object} Plot
 * @property {'lines' | 'bars'} kind
 * @property {string} caption
 * @property {{name: string, at: number}[]} points Along the foot. Lines join those whose places are neighbours.
 * @property {Series[]} series
 *
 * @typedef {object} Series
 * @property {string} name
 * @property {number} color
 * @property {[down: number, across: number][]} cells One for each point.
 */

/** As many as there are colours. */
const MOST_CHARTED = 8;
const MOST_BAR_GROUPS = 100;

/** With periods down, the rows are the foot of the chart, and there are none to choose. @type {(view: View) => boolean} */
const chartsColumn = view => !!view.down.dimension.calendar && !view.across.dimension.calendar;

/** Chooses the first rows that are worth comparing. @param {View} view */
function firstCharted(view) {
  const {rows, down} = view;
  const first = down.index === MEASURES ? undefined : rows.find(row => row.siblings.length > 1 && (row.depth > 0 || !down.tree.hasTotal));
  const members = first?.siblings.map(link => link.child) ?? rows.slice(0, 1).map(row => row.member);
  return members.filter(member => !isCalculated(down.dimension, member)).slice(0, MOST_CHARTED / 2 + 1);
}

/** A row too many pushes the earliest out. @type {(view: View, member: number) => void} */
function toggleCharted(view, member) {
  const charted = view.charted ?? [];
  view.charted = charted.includes(member) ? charted.filter(other => other !== member) : [...charted, member].slice(-MOST_CHARTED);
}

/**
 * Lists the periods of the finest unit that a side shows, also those that are folded away: a line never mixes months and years.
 * @param {View} view
 * @param {Side} side
 * @param {(member: number) => boolean} passes
 */
function timeline(view, side, passes) {
  /** @param {number} member */
  const idOf = member => (side.index === MEASURES && view.table.columns[member].member) || side.dimension.ids[member];
  const periods = side.dimension.ids.map((_, member) => (passes(member) ? periodOf(idOf(member)) : undefined));
  const finest = side.lines.reduce((most, line) => Math.max(most, periods[line.member]?.unit ?? -1), -1);
  const points = periods.flatMap((period, member) => (period?.unit === finest ? [{member, name: idOf(member), at: period.time}] : []));
  return points.sort((a, b) => a.at - b.at);
}

/** Passes a side's members that are of one measure with a line. @type {(view: View, side: Side, line: Line) => (member: number) => boolean} */
function sameMeasure({table: {columns}}, side, line) {
  return member => side.index !== MEASURES || columns[member].measure === columns[line.member].measure;
}

/** Gives short names, unless two would be the same. @type {(dimension: Dimension, members: number[]) => string[]} */
function distinctNames(dimension, members) {
  const names = members.map(member => shortName(dimension, member));
  return new Set(names).size === names.length ? names : members.map(member => [dimension.labels[member], dimension.ids[member]].join(' ').trim());
}

/** @type {(view: View) => Plot} */
function plotOf(view) {
  const {down, across, barred, rows} = view;
  const choices = view.choices.map(([, choice]) => choice);
  if (!barred || rows.length === 0) return {kind: 'bars', caption: '', points: [], series: []};
  if (chartsColumn(view)) {
    const points = timeline(view, down, sameMeasure(view, down, rows[0]));
    const series = [{name: fullName(across.dimension, barred.member), color: 0, cells: points.map(point => [point.member, barred.member])}];
    return {kind: 'lines', caption: choices.join(' · '), points, series};
  }
  const alike = sameMeasure(view, across, barred);
  const periods = across.dimension.calendar ? timeline(view, across, alike) : [];
  // A total beside its parts would dwarf them.
  const groups = periods.length > 0 ? [] : view.columns.filter(line => !line.open && alike(line.member));
  const points = periods.length > 0 ? periods :
    groups.slice(0, MOST_BAR_GROUPS).map(({member}, at) => ({member, name: shortName(across.dimension, member), at}));
  const charted = view.charted ?? [];
  const names = distinctNames(down.dimension, charted);
  const series = charted.map((member, color) => ({name: names[color], color, cells: points.map(point => [member, point.member])}));
  const measure = across.index === MEASURES ? [view.table.columns[barred.member].measure] : [];
  const cut = groups.length > points.length ? [`the first ${points.length} of ${counted(groups.length, 'column')}`] : [];
  return {kind: periods.length > 0 ? 'lines' : 'bars', caption: [...new Set([...measure, ...choices]), ...cut].join(' · '), points, series};
}
