import { type Part, send } from './part';

/** A subscription to an event, in which a named token has read further than its account. */
export const cursors: Part = {
  async fill({ market }, watch) {
    const ivy = await market.register('photographer', 'ivy');
    const desk = await market.register('customer', 'desk');
    await send(market, desk, 'POST', 'subscriptions', { name: 'race', event: 'Race' });
    const key = { label: 'Picture editor', scopes: ['read', 'subscribe'] };
    const editor = await send(market, desk, 'POST', 'keys', key);
    for (const title of ['start', 'finish']) await market.publish(ivy, { title, event: 'Race' });
    const [{ cursor }] = (await market.read(editor, '/v1/subscriptions/race/feed')).items;
    await send(market, editor, 'POST', 'subscriptions/race/ack', { cursor });

    for (const who of [desk, editor]) watch(who, 'subscriptions', 'subscriptions/race/feed');
    return { ivy: ivy.token, desk: desk.token, editor: editor.token };
  },

  async use({ market }, { ivy, desk, editor }) {
    const unread = async (token: string) =>
      (await market.read({ token }, '/v1/subscriptions/race/feed')).items.map(
        ({ asset }) => asset.title,
      );
    await market.publish({ token: ivy }, { title: 'other' });
    await market.publish({ token: ivy }, { title: 'podium', event: 'Race' });
    expect(await unread(editor)).toEqual(['finish', 'podium']);
    expect(await unread(desk)).toEqual(['start', 'finish', 'podium']);
  },
};
