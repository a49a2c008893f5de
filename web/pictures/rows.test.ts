import fc from 'fast-check';
import { bottomOf, GAP, layRows, rowAt } from './rows';

const ratios = fc.array(fc.double({ min: 0.45, max: 4, noNaN: true }), {
  minLength: 1,
  maxLength: 60,
});
const width = fc.integer({ min: 300, max: 2500 });

test('rows keep proportions and order, fill the width, and stay put when more is added', () => {
  const holds = fc.property(ratios, ratios, width, (first, more, width) => {
    const rows = layRows(first, width, 200);
    expect(rows.flatMap(({ boxes }) => boxes.map(({ index }) => index))).toEqual([...first.keys()]);
    rows.forEach(({ boxes, height, top }, place) => {
      for (const box of boxes) expect(box.width / height).toBeCloseTo(first[box.index]!);
      const right = boxes.at(-1)!.left + boxes.at(-1)!.width;
      if (place < rows.length - 1) expect(right).toBeCloseTo(width);
      else expect(right).toBeLessThan(width + 0.01);
      expect(top).toBeCloseTo(place === 0 ? 0 : bottomOf(rows[place - 1]) + GAP);
      expect(rowAt(rows, top + 1)).toBe(place);
    });
    const longer = layRows([...first, ...more], width, 200);
    expect(longer.slice(0, rows.length - 1)).toEqual(rows.slice(0, -1));
  });
  fc.assert(holds, { seed: 20261225 });
});
