import { z } from 'zod';
import { ReadingQuery } from '../../protocol/http/feed-inputs';
import { NumberedPageQuery } from '../../protocol/http/inputs';
import { pageOf } from '../../protocol/http/replies';
import { parse } from '../../protocol/parse';
import { RefusalError, throwIfRefused, unwrap } from '../../protocol/refusals';
import { Count, ShortId, typed, Version } from '../../protocol/scalars';
import { SealedEntry, Selector, SELECTOR_HEADER } from '../../protocol/sealed';
import { sendBlob } from '../assets/send-blob';
import { whileWaiting } from '../feed/while-waiting';
import { ok, type Route, route } from '../http/route';
import { findEntry, findFeed } from './flows';

export const FeedParams = z.object({ id: ShortId });

const partRoute = (part: 'header' | 'body', summary: string): Route =>
  route({
    operationId: part === 'header' ? 'getSealedHeader' : 'getSealedBody',
    method: 'get',
    path: `/v1/sealed/feeds/:id/entries/:sequence/${part}`,
    summary,
    access: { scope: 'read' },
    params: FeedParams.extend({ sequence: typed(Version) }),
    reply: 'application/octet-stream',
    async handle({ services: { reader, store }, params: { id, sequence }, req, res }) {
      const ref = (await findEntry(reader, id, sequence))[part];
      if (!ref) throw new RefusalError('not_found', `Entry ${sequence} holds only letters.`);
      const blob = await store.openBlob(ref.sha256, ref.bytes);
      if (!blob) {
        const detail = `The market has lost the ${part} of entry ${sequence}. Tell its operator.`;
        throw new RefusalError('not_found', detail);
      }
      await sendBlob(req, res.type('application/octet-stream'), ref, blob.stream);
      return undefined;
    },
  });

export const sealedEntryRoutes = [
  route({
    operationId: 'listSealedEntries',
    method: 'get',
    path: '/v1/sealed/feeds/:id/entries',
    summary: `A sealed feed's entries: all, or those for \`to\` and the ${SELECTOR_HEADER} header`,
    description:
      'An entry that matches either is listed, and so is one whose header the gateway cannot ' +
      'read. A page looks at `limit` entries or about 32 MiB of headers, and may be empty while' +
      ' `more` is true. An `after` past the end gives an empty page, since a reader can be ' +
      'ahead of a restored market.',
    access: { scope: 'read' },
    params: FeedParams,
    headers: z.object({
      [SELECTOR_HEADER]: Selector.optional().describe(
        "A stretch's id in `rv`, and its match key in `srv`. That is a secret: keep it out of logs.",
      ),
    }),
    query: NumberedPageQuery.extend({
      to: ShortId.optional().describe('A fingerprint. A page ends at the first letter to it.'),
      wait: ReadingQuery.shape.wait,
    }),
    reply: pageOf(SealedEntry, Count),
    async handle(call) {
      const { reader, sealedBroker: broker } = call.services;
      const { after = 0, limit, to, wait } = call.query;
      const given = call.req.get(SELECTOR_HEADER);
      const hex = unwrap(parse(Selector.optional(), given, SELECTOR_HEADER));
      const interest = { to, selector: hex === undefined ? undefined : Buffer.from(hex, 'hex') };
      await reader.catchUp('photos');
      const feed = await findFeed(reader, call.params.id);

      let page = await broker.page(feed, interest, after, limit);
      if (wait === 0 || page.items.length > 0 || page.more) return ok(page);
      await whileWaiting(call, undefined, async (waiter) => {
        const timer = setTimeout(waiter.end, wait * 1000);
        const listener = broker.listen(feed, interest, waiter.wake);
        try {
          do page = await listener.page(page.cursor, limit);
          while (page.items.length === 0 && !page.more && (await waiter.sleep()));
        } finally {
          listener.stop();
          clearTimeout(timer);
        }
        const refusal = waiter.ended?.refusal;
        throwIfRefused(refusal && { ok: false, refusal });
      });
      return ok(page);
    },
  }),
  partRoute('header', "An entry's signed header"),
  partRoute('body', "An entry's ciphertext"),
];
