import { readFileSync } from 'node:fs';
import { sha256Hex } from '../../protocol/hashing';
import type { Market } from './http';
import { bytes } from './photo-files';
import { drawScene } from './photos';
import { all, type Device, hashesIn, type People, publicationsIn } from './sealed-people';

/** Priced publications in sealed feeds, whichever ledger is behind the gateways. */
export function scoopSuite(people: People, at: (index: number) => Market): void {
  const photo = async (seed: string) =>
    ({
      kind: 'photo',
      fileName: 'scoop.jpg',
      bytes: await drawScene(`${seed} ${at(0).network}`),
    }) as const;

  test('one member wins the exclusive, with its photographer off line, and a kill refunds it', async () => {
    const pia = await people.photographer();
    const feed = await pia.sealed.open('scoops');
    const members = await people.members(feed, '', '', '');
    const offline = await pia.sealed.own('scoops', { offline: true });
    const file = await photo('race');
    const { asset, sha256 } = await people.publish(offline, 'Caught', { ...file, exclusive: 70 });
    await feed.send();
    const scoopsOf = async ({ sealed }: Device) => (await sealed.membership(feed.title)).scoops;

    for (const member of members) {
      await at(1).mint(member.user, 100);
      const events = await member.read(feed);
      expect(publicationsIn(events)).toMatchObject([
        {
          asset: {
            caption: 'Caught',
            prices: { exclusive: 70 },
            original: { fileName: 'scoop.jpg' },
          },
        },
      ]);
      expect(hashesIn(events)).not.toContain(sha256);
      expect(readFileSync(`${publicationsIn(events)[0].path}.json`, 'utf8')).not.toContain(
        'fileKey',
      );
      await expect((await scoopsOf(member)).save(asset.id, member.output)).rejects.toMatchObject({
        code: 'licence_required',
      });
    }
    const stranger = await at(1).customerWith(100);
    const order = { asset: asset.id, licence: 'exclusive', price: 70 };
    expect((await at(1).post(stranger, '/v1/orders', order)).body.code).toBe('members_only');
    expect((await at(1).read(stranger, `/v1/assets?photographer=${pia.name}`)).items).toEqual([]);

    const racers = await Promise.all(members.slice(0, 2).map(scoopsOf));
    const shown = await racers[0].offers(asset.id);
    const ends = await Promise.allSettled(
      racers.map((one) => one.buy(asset.id, shown, 'exclusive')),
    );

    expect(ends.map((end) => (end.status === 'rejected' ? end.reason.code : 'won')).sort()).toEqual(
      ['asset_sold', 'won'],
    );
    const won = ends.findIndex(({ status }) => status === 'fulfilled');
    const saved = await racers[won].save(asset.id, members[won].output);
    expect(sha256Hex(readFileSync(saved.path))).toBe(sha256);

    // What anybody may pass on must not hold the original that the members have the key to.
    const pack = people.freshPath();
    await pia.sealed.pack('scoops', pack);
    const ciphertext = (await at(0).get(pia.user, `/v1/assets/${asset.id}/original`)).bytes;
    expect(readFileSync(pack).includes(ciphertext.subarray(1000, 1024))).toBe(false);

    await pia.client.kill(asset.id, 'Staged');
    for (const member of members) {
      expect(await member.read(feed)).toMatchObject([
        { type: 'killed', asset: asset.id, reason: 'Staged' },
      ]);
      expect([await member.read(feed), await at(1).balance(member.user)]).toEqual([[], 100]);
    }
  });

  test('a scoop that is sent again for a late member is still one exclusive', async () => {
    const pia = await people.photographer();
    const feed = await pia.sealed.open('scoops');
    const listing = { ...(await photo('again')), exclusive: 5 };
    const first = await people.publish(feed, 'Early', listing);
    const [late] = await people.members(feed, '');

    const second = await people.publish(feed, 'Early', listing, { again: true });

    const recaptioned = { ...listing, bytes: bytes(listing.bytes, 'x') };
    expect(await people.publish(feed, 'Fixed', recaptioned)).toMatchObject({
      created: false,
      asset: { id: first.asset.id },
    });
    const dearer = people.publish(feed, 'Early', { ...listing, exclusive: 9 }, { again: true });
    await expect(dearer).rejects.toThrow('at other prices');
    await late.read(feed);
    const { scoops } = await late.sealed.membership(feed.title);
    expect((await scoops.offers(second.asset.id)).asset.id).toBe(first.asset.id);
    expect(await all(pia.client.admin.assetsOf(pia.name))).toHaveLength(1);
  });

  test('she can show that she had a picture first, and only that picture', async () => {
    const [pia, thief] = [await people.photographer(), await at(0).register('photographer')];
    const feed = await pia.sealed.open('scoops');
    const [file, early] = [await photo('leak'), await photo('early')];
    const before = await at(0).publish(thief, { file: early.bytes });
    const { asset } = await people.publish(feed, 'Mine', file);
    const late = await people.publish(feed, 'Late', early);
    const leak = await at(0).publish(thief, { file: bytes(file.bytes, 'x') });

    expect(await feed.report(asset.id, leak.id, 'Mine')).toMatchObject({
      priority: { publisher: pia.name, isSamePicture: true },
    });
    await expect(feed.report(asset.id, before.id, 'Mine')).rejects.toThrow('does not look like');
    await expect(feed.report(late.asset.id, before.id, 'Mine')).rejects.toThrow(
      'was published before',
    );
  });
}
