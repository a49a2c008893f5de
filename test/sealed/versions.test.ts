import { useGateway } from '../http/fixture';
import { captionsIn, type Device, useSealedPeople } from '../support/sealed-people';

const market = useGateway();
const people = useSealedPeople(() => market);
const { publish } = people;

test.each(['rv', 'srv'] as const)(
  'in %s, a new version is kept from members who came, or got their filter, later',
  async (mode) => {
    const pia = await people.photographer();
    const feed = await pia.sealed.open('scoops', { mode });
    const [ann, widened] = await people.members(feed, 'goal', 'rain');
    const { id } = (await publish(feed, 'A gaol, no, a goal')).asset;
    const [sameFilter, ownFilter] = await people.members(feed, 'goal', '');
    await feed.members.grant(widened.name, { filter: 'rain OR goal' });
    await publish(feed, 'Second goal');

    const captions = async (member: Device) => captionsIn(await member.read(feed));
    expect(await captions(ann)).toEqual(['A gaol, no, a goal', 'Second goal']);
    const membership = await ann.sealed.membership(feed.title);
    await membership.askToEdit(id);
    await feed.edits.grant(id, ann.name);
    await membership.propose(id, 'A goal');
    await feed.edits.approve(id, ann.name, 1);
    expect(await feed.correct(id, { caption: 'First goal' })).toMatchObject({ filters: 1 });
    await publish(feed, 'Third goal');

    expect(await captions(ann)).toEqual(['A goal', 'First goal', 'Third goal']);
    for (const late of [sameFilter, ownFilter, widened]) {
      expect(await captions(late)).toEqual(['Second goal', 'Third goal']);
    }
  },
);
