// The rates of orders that a run measured, as an SVG bar chart.
const NUMBER = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const [WIDTH, LABELS, LONGEST_BAR] = [760, 300, 380];
const [TOP, ROW, BAR] = [64, 26, 18];
const COLOURS = { ours: '#1f6feb', baseline: '#8c959f', ink: '#1f2328', paper: '#ffffff' };

/** Marks a figure to be drawn. A baseline is drawn grey. */
const charted = (figure, isBaseline = false) => ({ ...figure, bar: { isBaseline } });

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

function drawRow({ name, bar, median, min, max }, row, scale) {
  const top = TOP + row * ROW;
  const middle = top + BAR / 2;
  const at = (value) => (LABELS + value * scale).toFixed(1);
  const fill = bar.isBaseline ? COLOURS.baseline : COLOURS.ours;
  return [
    `<text x="${LABELS - 10}" y="${middle + 4}" text-anchor="end">${escaped(name)}</text>`,
    `<rect x="${LABELS}" y="${top}" width="${(median * scale).toFixed(1)}" height="${BAR}" fill="${fill}"/>`,
    `<path d="M${at(min)} ${middle}H${at(max)}" stroke="${COLOURS.ink}"/>`,
    `<text x="${at(max)}" dx="8" y="${middle + 4}">${NUMBER.format(median)}</text>`,
  ];
}

function drawChart(machine, results) {
  const bars = results.flatMap(({ figures }) => figures).filter(({ bar }) => bar);
  if (bars.length === 0) throw new Error('The chart shows orders and embedded. Run one.');
  const scale = LONGEST_BAR / Math.max(...bars.map(({ max }) => max));
  const height = TOP + bars.length * ROW + 10;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" font-family="sans-serif" font-size="13" fill="${COLOURS.ink}">`,
    `<rect width="${WIDTH}" height="${height}" fill="${COLOURS.paper}"/>`,
    '<text x="16" y="26" font-size="16" font-weight="bold">Committed orders a second</text>',
    `<text x="16" y="46">Medians, with a line from the lowest run to the highest. All on ${machine.cores} cores.</text>`,
    ...bars.flatMap((figure, row) => drawRow(figure, row, scale)),
    '</svg>\n',
  ].join('\n');
}

module.exports = { charted, drawChart };
