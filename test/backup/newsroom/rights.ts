import { readFileSync, writeFileSync } from 'node:fs';
import { bytes } from '../../support/photo-files';
import { type Part, scene, send } from './part';

/** Pictures and their looks, reviews, takedowns, a redaction, and verified and invited accounts. */
export const rights: Part = {
  async fill({ market, path }, watch) {
    const { admin } = market;
    const ada = await market.register('photographer', 'ada');
    const tom = await market.register('photographer', 'tom');
    const publish = async (who, title: string, more = {}) => {
      writeFileSync(path(`${title}.jpg`), await scene(title));
      const file = readFileSync(path(`${title}.jpg`));
      return market.publish(who, { file, name: `${title}.jpg`, title, ...more });
    };
    const act = (who, { id }, action: string, json: unknown = { reason: `To ${action}` }) =>
      send(market, who, 'POST', `assets/${id}/${action}`, json);
    await send(market, admin, 'PATCH', 'accounts/ada', { verified: true });
    await send(market, admin, 'POST', 'invitations', { name: 'guest', role: 'customer' });

    const details = { event: 'Derby', city: 'Milan', people: ['A. Rossi'], jobId: 'J-1' };
    const own = await publish(ada, 'own', { ...details, digitalSourceType: 'digitalCapture' });
    await market.publish(ada, { file: bytes(readFileSync(path('own.jpg')), 'a copy') });
    await send(market, ada, 'PATCH', `assets/${own.id}`, { prices: { editorial: 60 } });
    await market.publish(ada, {
      file: Buffer.from('A film'),
      kind: 'file',
      cover: await scene('cover'),
    });
    const held = await market.publish(tom, { file: await scene('own', 120) });

    const stolen = await publish(tom, 'stolen');
    await act(admin, stolen, 'kill');
    await act(admin, stolen, 'release', { account: 'ada' });
    const redacted = await publish(tom, 'private');
    await act(admin, redacted, 'redact');
    const [doubted, cleared] = [await market.publish(tom), await market.publish(tom)];
    await act(ada, doubted, 'report');
    await act(admin, cleared, 'withdraw');
    await act(admin, cleared, 'relist', {});
    const { id } = await act(ada, cleared, 'report');
    await send(market, admin, 'POST', `reviews/${id}/decision`, { allow: true, reason: 'His' });

    watch(admin, 'reviews', 'reviews?status=open', 'accounts', 'accounts/tom/assets');
    watch(ada, 'reviews', 'accounts/ada', 'events', 'feed', 'assets?q=rossi');
    watch(ada, `assets/${own.id}/versions`, `assets/${own.id}/original`);
    watch(ada, `files/${stolen.sha256}/origin`, `assets/${redacted.id}`);
    watch(tom, 'reviews', 'notices');
    return { ada: ada.token, tom: tom.token, own: own.id, held: held.id, doubted: doubted.id };
  },

  async use({ market, path }, kept) {
    const { admin } = market;
    const [ada, tom] = [{ token: kept.ada }, { token: kept.tom }];
    const copyOf = (name: string) => ({ file: bytes(readFileSync(path(`${name}.jpg`)), 'again') });
    expect((await market.publish(ada, copyOf('own'))).id).toBe(kept.own);
    for (const [name, status] of Object.entries({ own: 409, stolen: 410, private: 410 })) {
      expect((await market.upload(tom, copyOf(name))).status).toBe(status);
    }
    expect((await market.publish(ada, copyOf('stolen'))).status).toBe('available');

    for (const { id, type } of (await market.read(admin, '/v1/reviews?status=open')).items) {
      const decision = { allow: type === 'look_alike', reason: 'Looked at' };
      await send(market, admin, 'POST', `reviews/${id}/decision`, decision);
    }
    expect((await market.get(tom, `/v1/assets/${kept.held}/original`)).status).toBe(200);
    expect((await market.read(ada, `/v1/assets/${kept.held}`)).status).toBe('available');
    expect((await market.read(tom, `/v1/assets/${kept.doubted}`)).status).toBe('withdrawn');
    expect((await market.publish(tom, { file: await scene('cover', 112) })).status).toBe('held');
  },
};
