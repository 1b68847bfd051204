// Draws the chart of a view. A cell without a number leaves a gap, and is never drawn as 0.

const CHART_HEIGHT = 210;
const MOST_DOTS = 60;

/**
 * @typedef {object} Frame
 * @property {(at: number) => number} x
 * @property {(value: number) => number} y
 * @property {number} step The distance between neighbouring points.
 */

/** The box that puts a row into the chart. @type {(view: View, member: number) => Node | string} */
function drawTick(view, member) {
  if (!view.charted || chartsColumn(view)) return '';
  const color = view.charted.indexOf(member);
  return element('span', {class: classes('tick', color >= 0 && `color${color}`), role: 'checkbox', 'aria-checked': color >= 0, 'aria-label': 'In the chart'});
}

/** Gives round values that take in 0 and all the numbers. @param {number[]} numbers */
function ticksFor(numbers) {
  const least = numbers.reduce((a, b) => Math.min(a, b), 0);
  const most = numbers.reduce((a, b) => Math.max(a, b), 0);
  const rough = most / 4 - least / 4 || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find(factor => factor * power >= rough) ?? 10);
  const first = Math.floor(least / step);
  return range(first, Math.max(first + 1, Math.ceil(most / step)) + 1).map(i => i * step);
}

const tickFormat = new Intl.NumberFormat(undefined, {numberingSystem: 'latn', notation: 'compact', maximumSignificantDigits: 3});

/** @type {(view: View, series: Series, point: {name: string}, i: number) => SVGElement} */
const tooltip = (view, series, point, i) =>
  shape('title', {}, `${series.name} · ${point.name}: ${inFull(view.measureAt(...series.cells[i]), view.value(...series.cells[i]))}`);

/** @type {(view: View, plot: Plot, series: Series, frame: Frame) => SVGElement[]} */
function drawLine(view, {points}, series, {x, y}) {
  const numbers = series.cells.map(cell => view.number(...cell));
  /** @type {(i: number) => boolean} */
  const joinsLast = i => Number.isFinite(numbers[i - 1]) && Number.isFinite(numbers[i]) && points[i].at === points[i - 1].at + 1;
  const dots = [];
  let path = '';
  points.forEach((point, i) => {
    if (!Number.isFinite(numbers[i])) return;
    const cx = x(point.at).toFixed(1);
    const cy = y(numbers[i]).toFixed(1);
    // The step of no length shows a point that has no neighbour.
    path += joinsLast(i) ? `L${cx} ${cy}` : `M${cx} ${cy}h0`;
    if (points.length <= MOST_DOTS) dots.push(shape('circle', {cx, cy, r: 3}, tooltip(view, series, point, i)));
  });
  return [shape('path', {d: path}), ...dots];
}

/** @type {(view: View, plot: Plot, series: Series, frame: Frame) => SVGElement[]} */
function drawBars(view, plot, series, {x, y, step}) {
  const slot = Math.min(64, 0.8 * step / plot.series.length);
  const offset = (plot.series.indexOf(series) - plot.series.length / 2) * slot;
  return plot.points.flatMap((point, i) => {
    const number = view.number(...series.cells[i]);
    if (!Number.isFinite(number)) return [];
    const height = Math.max(1, Math.abs(y(number) - y(0)));
    return [shape('rect', {x: x(point.at) + offset + 0.05 * slot, y: y(Math.max(number, 0)), width: 0.9 * slot, height}, tooltip(view, series, point, i))];
  });
}

/** Names as many points as have room. @type {(plot: Plot, frame: Frame, width: number) => SVGElement[]} */
function drawFoot({kind, points}, {x, step}, width) {
  const letters = kind === 'bars' ? Math.max(14, Math.floor(step / 6.5)) : Infinity;
  let free = 0;
  return points.flatMap(({name, at}) => {
    if (x(at) < free) return [];
    const text = name.length > letters ? `${name.slice(0, letters - 1)}…` : name;
    const half = textWidth(text, 11) / 2;
    if (x(at) - half < free || x(at) + half > width) return [];
    free = x(at) + half + 10;
    return [shape('text', {x: x(at), y: CHART_HEIGHT - 4, 'text-anchor': 'middle'}, text)];
  });
}

/** @type {(view: View, plot: Plot, numbers: number[], width: number) => SVGElement} */
function drawPlot(view, plot, numbers, width) {
  const {points} = plot;
  const ticks = ticksFor(numbers);
  const names = ticks.map(tick => tickFormat.format(tick).replace('-', '−'));
  const left = Math.max(...names.map(name => textWidth(name, 11))) + 10;
  const bottom = CHART_HEIGHT - 22;
  const step = (width - left) / (points[points.length - 1].at - points[0].at + 1);
  /** @type {Frame} */
  const frame = {
    step,
    x: at => left + (at - points[0].at + 0.5) * step,
    y: value => bottom - (value - ticks[0]) / (ticks[ticks.length - 1] - ticks[0]) * (bottom - 8),
  };
  const rules = ticks.flatMap((tick, i) => [
    shape('line', {class: tick === 0 ? 'zero' : undefined, x1: left, x2: width, y1: frame.y(tick), y2: frame.y(tick)}),
    shape('text', {x: left - 8, y: frame.y(tick) + 4, 'text-anchor': 'end'}, names[i]),
  ]);
  const draw = plot.kind === 'lines' ? drawLine : drawBars;
  const marks = plot.series.map(series => shape('g', {class: `color${series.color}`}, ...draw(view, plot, series, frame)));
  const label = `A chart with ${plot.kind} for ${plot.series.map(series => series.name).join(', ')}`;
  return shape('svg', {viewBox: `0 0 ${width} ${CHART_HEIGHT}`, role: 'img', 'aria-label': label}, ...rules, ...drawFoot(plot, frame, width), ...marks);
}

/** @type {(view: View, width: number) => HTMLElement} */
function drawChart(view, width) {
  const plot = plotOf(view);
  const numbers = plot.series.flatMap(series => series.cells.map(cell => view.number(...cell))).filter(Number.isFinite);
  const legend = plot.series.map(series => element('span', {}, element('span', {class: `swatch color${series.color}`}), element('bdi', {}, series.name)));
  const nothing = plot.series.length > 0 ? 'These rows have no numbers to chart.' : 'Tick the rows to chart.';
  return element('figure', {},
    element('figcaption', {}, ...legend, element('span', {class: 'about'}, plot.caption)),
    numbers.length > 0 ? drawPlot(view, plot, numbers, width) : element('p', {class: 'note'}, nothing));
}
