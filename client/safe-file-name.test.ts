import { safeFileName } from './safe-file-name';

test.each([
  ['goal.jpg', 'goal.jpg'],
  ['東京 タワー.jpg', '東京 タワー.jpg'],
  ['../../x.jpg', '__.._x.jpg'],
  ['.bashrc', '_bashrc'],
  ['-rf', '_rf'],
  ['a:b?.jpg. ', 'a_b_.jpg'],
  ['photo\u202egpj.exe', 'photo_gpj.exe'],
  ['NUL.jpg', '_NUL.jpg'],
  ['...', 'fallback'],
  [`${'東'.repeat(200)}.jpg`, `${'東'.repeat(83)}.jpg`],
])('the name %j is saved as %j', (given, expected) => {
  expect(safeFileName(given, 'fallback')).toBe(expected);
});
