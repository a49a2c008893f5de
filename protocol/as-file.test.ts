import { rewordAsFile } from './as-file';

test.each([
  ['Publish it with kind=file.', 'Publish it with --kind file.'],
  ['"with kind=file." is not a topic.', '"with kind=file." is not a topic.'],
])('only the advice that ends a refusal is reworded: %s', (detail, reworded) => {
  expect(rewordAsFile(detail, 'with --kind file.')).toBe(reworded);
});
