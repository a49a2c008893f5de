import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Bodies } from '../../client/confidential/bodies';
import { useGateway } from '../http/fixture';
import { hashesIn, publicationsIn, useSealedPeople } from '../support/sealed-people';

const market = useGateway();
const people = useSealedPeople(() => market);
const { publish } = people;

async function scene() {
  const pia = await people.photographer();
  const feed = await pia.sealed.open('scoops');
  const [ann] = await people.members(feed, '');
  return { pia, feed, ann, prefix: `${pia.name}-scoops` };
}

test('a hostile name or caption stays text, inside the output folder', async () => {
  const { feed, ann, prefix } = await scene();
  const caption = '"}, <script>alert(1)</script> $(touch owned) ../../x';
  const names = {
    '..x': '..x',
    '-rf': '-rf',
    '$(touch owned);`id`': '$(touch owned);`id`',
    'C:con|a*.txt': 'C_con_a_.txt',
    'ends...': 'ends',
  };
  for (const fileName of Object.keys(names)) await publish(feed, caption, { fileName });
  await publish(feed, caption, { fileName: `${'東'.repeat(100)}.bin` });

  const saved = publicationsIn(await ann.read(feed));
  expect(saved.map(({ path }) => basename(path))).toEqual([
    ...Object.values(names).map((name, index) => `${prefix}-${index + 2}-${name}`),
    expect.stringMatching(/-7-東+\.bin$/),
  ]);
  for (const { path } of saved) {
    expect(dirname(path)).toBe(ann.output);
    expect(JSON.parse(readFileSync(`${path}.json`, 'utf8')).caption).toBe(caption);
  }
  expect(readdirSync(ann.output)).toHaveLength(12);
  expect(readdirSync(ann.home).sort()).toEqual(['keys', 'output']);
});

test.each(['../../escape', '..\\escape', '..'])(
  "the name %s is refused by the publisher's client, and by a member's if hers is altered",
  async (fileName) => {
    const { feed, ann } = await scene();
    await expect(publish(feed, 'Out', { fileName })).rejects.toMatchObject({
      code: 'invalid_input',
    });

    const { encrypt } = Bodies.prototype;
    const altered = jest.spyOn(Bodies.prototype, 'encrypt');
    altered.mockImplementation(function (this: Bodies, key, asset, file) {
      return encrypt.call(this, key, { ...asset, fileName }, file);
    });
    await publish(feed, 'Out').finally(() => altered.mockRestore());
    await expect(ann.read(feed)).rejects.toMatchObject({ code: 'damaged' });
    expect(readdirSync(ann.output)).toEqual([]);
    expect(readdirSync(ann.home).sort()).toEqual(['keys', 'output']);
  },
);

test.each(['story.bin', 'story.bin.json'])('a file at the name for %s is kept', async (name) => {
  const { feed, ann, prefix } = await scene();
  const { sha256 } = await publish(feed, 'New');
  const mine = join(ann.output, `${prefix}-2-${name}`);
  mkdirSync(ann.output);
  writeFileSync(mine, 'mine');
  const events = await ann.read(feed);
  expect(hashesIn(events)).toEqual([sha256]);
  expect(basename(publicationsIn(events)[0]!.path)).toBe(`${prefix}-2(2)-story.bin`);
  expect(readFileSync(mine, 'utf8')).toBe('mine');
});

test.each(['story.bin', 'story.bin.json'])('reading again restores a lost %s', async (name) => {
  const { feed, ann, prefix } = await scene();
  const { sha256 } = await publish(feed, 'New');
  await ann.read(feed);
  const before = readdirSync(ann.output);
  rmSync(join(ann.output, `${prefix}-2-${name}`));
  expect(hashesIn(await ann.read(feed, { restart: true }))).toEqual([sha256]);
  expect(readdirSync(ann.output).sort()).toEqual(before.sort());
});
