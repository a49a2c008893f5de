import { PassThrough } from 'node:stream';
import { Progress } from './progress';

function drawn(isTTY: boolean): string {
  const stream = Object.assign(new PassThrough(), { isTTY, columns: 80 });
  const { TERM } = process.env;
  process.env.TERM = 'xterm';
  const progress = new Progress(true, stream as unknown as NodeJS.WriteStream);
  process.env.TERM = TERM ?? '';
  progress.show(1, 3);
  progress.above(() => stream.write('result\n'));
  progress.hide();
  return String(stream.read());
}

test('on a terminal, a result takes the line of the bar, which is drawn again below', () => {
  const [, after] = drawn(true).split('\r\x1b[2Kresult\n');
  expect(after).toContain('1/3 files');
});

test('a pipe gets no bar', () => {
  expect(drawn(false)).toBe('result\n');
});
