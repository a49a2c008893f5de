import { setImmediate as settled } from 'node:timers/promises';
import { Turns } from './turns';

/** Jobs are named after their account, as in `a1`, and run until they are ended. */
function desk(cores: number, bytes = 100) {
  const turns = new Turns(cores, bytes);
  const running = new Map<string, () => void>();
  const show = async () => (await settled(), [...running.keys()].join(' '));
  return {
    add(names: string, size = 1) {
      for (const name of names.split(' ')) {
        void turns.take(name[0], size, () => new Promise<void>((end) => running.set(name, end)));
      }
      return show();
    },
    end(name: string) {
      running.get(name)();
      running.delete(name);
      return show();
    },
  };
}

test("an account waits for one picture of another's, however many that one has queued", async () => {
  const { add, end } = desk(1);
  expect(await add('a1 a2 a3 b1 b2')).toBe('a1');
  expect([await end('a1'), await end('b1'), await end('a2')]).toEqual(['b1', 'a2', 'b2']);
});

test('one account uses every core until another comes', async () => {
  const { add, end } = desk(2);
  expect(await add('a1 a2 a3 a4 b1')).toBe('a1 a2');
  expect([await end('a1'), await end('b1')]).toEqual(['a2 b1', 'a2 a3']);
});

test('a small picture passes large ones that wait for memory, but a stream of them does not', async () => {
  const { add, end } = desk(3);
  expect(await add('a1 a2', 80)).toBe('a1');
  expect(await add('b1', 15)).toBe('a1 b1');
  await add('c1', 100);
  expect(await add('b2', 1)).toBe('a1 b1');
  expect([await end('b1'), await end('a1'), await end('c1')]).toEqual(['a1', 'c1', 'b2 a2']);
});
