import { pointAt } from './caret';

test.each([
  ['goal )', 6, '  goal )', 7],
  ['goal AND', 9, '  goal AND', 10],
  ['東京 )', 4, '  東京 )', 7],
  ['e\u0301\n\x1b )', 6, '  e\u0301 \ufffd )', 6],
  [`${'a'.repeat(99)})`, 100, `  …${'a'.repeat(36)})`, 39],
])('the caret stands under the mistake in %j', (text, position, line, column) => {
  expect(pointAt(text, position)).toEqual([line, `${' '.repeat(column)}^`]);
});
