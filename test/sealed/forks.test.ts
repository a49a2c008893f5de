import { cpSync } from 'node:fs';
import { useGateway } from '../http/fixture';
import { all, captionsIn, type Device, failure, useSealedPeople } from '../support/sealed-people';

const market = useGateway();
const people = useSealedPeople(() => market);
const { publish } = people;

const TWO_HISTORIES = failure('forked', /has signed two histories/);
const SHARED = ['From the desk', 'From the laptop'];

async function packOf({ sealed }: Device, title: string, after = 0): Promise<string> {
  const path = people.freshPath();
  await sealed.pack(title, path, { after });
  return path;
}

/** Two devices write in turn. Then the laptop writes off line, while the desk writes on. */
async function fork(...unsent: string[]) {
  const pia = await people.photographer();
  const feed = await pia.sealed.open('scoops');
  const [ann] = await people.members(feed, '');
  const laptop = await people.device(pia.user);
  cpSync(pia.folder, laptop.folder, { recursive: true });
  const first = await publish(feed, 'From the desk');
  const onLaptop = await laptop.sealed.own('scoops');
  await onLaptop.correct(first.asset.id, { caption: 'From the laptop' });
  expect(captionsIn(await ann.read(feed))).toEqual(SHARED);

  const offline = await laptop.sealed.own('scoops', { offline: true });
  for (const caption of unsent) await publish(offline, caption, { fileName: caption });
  await publish(feed, 'Meanwhile');
  return { pia, feed, ann, onLaptop, source: await packOf(laptop, 'scoops', 3) };
}

test('a device that has forked is told so, and writes on once it has dropped its side', async () => {
  const { feed, ann, onLaptop } = await fork('Unsent');
  const forked = failure('forked', /Another device has written .* --discard-unsent/);
  await expect(onLaptop.send()).rejects.toMatchObject(forked);
  await expect(publish(onLaptop, 'On top')).rejects.toMatchObject(forked);
  expect(await onLaptop.discardUnsent()).toEqual(['published Unsent, version 1']);
  await publish(onLaptop, 'Again');
  expect(captionsIn(await ann.read(feed))).toEqual(['Meanwhile', 'Again']);
});

test.each([[['Unsent']], [['Unsent', 'Also unsent']]])(
  "a member who has read %j is told so, and can read and pass on the market's side",
  async (unsent) => {
    const { feed, ann, source } = await fork(...unsent);
    expect(captionsIn(await ann.read(feed, { source }))).toEqual(unsent);
    await expect(ann.read(feed)).rejects.toMatchObject(TWO_HISTORIES);

    await publish(feed, 'Later');
    const history = [...SHARED, 'Meanwhile', 'Later'];
    expect(captionsIn(await ann.read(feed, { restart: true }))).toEqual(history);
    const passedOn = { source: await packOf(ann, feed.title), restart: true };
    expect(captionsIn(await ann.read(feed, passedOn))).toEqual(history);
  },
);

test("a mirror never mixes two histories, and gives one up only for the market's", async () => {
  const { pia, feed, ann, source } = await fork('Unsent', 'Also unsent');
  const mirrored = (from?: string) => all(ann.sealed.mirror(feed.title, { source: from }));
  expect(await mirrored(source)).toEqual([4, 5]);
  await publish(feed, 'Later');
  await publish(feed, 'Last');
  await expect(mirrored(await packOf(pia, 'scoops'))).rejects.toMatchObject(TWO_HISTORIES);

  expect(await mirrored()).toEqual([4, 5, 6]);
  const events = await ann.read(feed, { source: await packOf(ann, feed.title) });
  expect(captionsIn(events)).toEqual(['Meanwhile', 'Later', 'Last']);
});
