import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import type { FilingResult } from '../../protocol/actions';
import { sha256Hex } from '../../protocol/hashing';
import { refundThrough } from '../conformance/books';
import { codeOf, orderFor, publication, TestMarket, valueOf } from '../conformance/market';
import { expectSound } from '../support/audited';
import { freshEmbedded } from '../support/fresh-embedded';

const SEED = Number(process.env.SEED ?? 20_240_229);
const KINDS = [
  ...['publish', 'publish', 'look-alike', 'look-alike', 'allow', 'allow', 'buy', 'buy'],
  ...['withdraw', 'pull', 'relist', 'takedown', 'redact', 'release'],
] as const;
const anyMove = fc.record({ kind: fc.constantFrom(...KINDS), who: fc.nat(2), which: fc.nat(2) });
type Move = typeof anyMove extends fc.Arbitrary<infer T> ? T : never;

/** What should be so of one picture. */
interface Picture {
  live?: {
    asset: string;
    who: number;
    status: 'on sale' | 'withdrawn' | 'pulled';
    isSold: boolean;
  };
  down?: { asset: string; releasedTo?: number };
  waiting: Map<number, FilingResult>;
  allowed: Set<number>;
}

function dueToPublish({ live, down }: Picture, who: number): string {
  if (live) return live.who === who ? 'ok' : 'already_published';
  return down && down.releasedTo !== who ? 'asset_killed' : 'ok';
}

async function play(moves: Move[], seen: Set<string>): Promise<void> {
  const market = new TestMarket(await freshEmbedded());
  try {
    await market.init();
    const { admin, reader } = market;
    const sellers = await market.register('photographer', 'photographer', 'photographer');
    const buyers = await market.register('customer', 'customer', 'customer');
    for (const buyer of buyers) await market.fund(buyer, 10_000);
    const [other] = await market.publish(sellers[0], publication());
    const resembles = { asset: other.id, version: 1, cause: 'sold' } as const;
    const pictures = [0, 1, 2].map((): Picture => ({ waiting: new Map(), allowed: new Set() }));
    const owners = new Map<string, number>();
    const reason = 'A reason';

    for (const { kind, which, ...move } of moves) {
      const picture = pictures[which];
      const [who = move.who] = kind === 'allow' ? picture.waiting.keys() : [];
      const { live, down } = picture;
      const check = (answer: Parameters<typeof codeOf>[0], due: string) => {
        expect([kind, codeOf(answer)]).toEqual([kind, due]);
        seen.add(`${kind} ${due}`);
        return due === 'ok';
      };
      const born = (asset: string) =>
        (picture.live = { asset, who, status: 'on sale', isSold: false });

      if (kind === 'publish' || kind === 'look-alike') {
        const input = publication({ caption: randomUUID() });
        const found = {
          picture: sha256Hex(String(which)),
          ...(kind === 'look-alike' && { resembles }),
        };
        const request = market.sign(sellers[who], 'asset.publish', input);
        const [answer] = await market.settle('photos', [{ request, found }]);
        if (!check(answer, dueToPublish(picture, who))) continue;
        const result = valueOf<FilingResult>(answer);
        const isHeld = !live && kind === 'look-alike' && !picture.allowed.has(who);
        expect(result.review !== undefined).toBe(isHeld);
        if (live) expect(result.asset).toBe(live.asset);
        else if (isHeld) picture.waiting.set(who, result);
        else born(result.asset);
      } else if (kind === 'allow') {
        const held = picture.waiting.get(who);
        if (!held) continue;
        const verdict = { review: held.review!, allow: true, reason: null };
        const due = live ? 'already_published' : dueToPublish(picture, who);
        if (!check(await market.attempt(admin, 'review.decide', verdict), due)) continue;
        picture.waiting.delete(who);
        picture.allowed.add(who);
        born(held.asset);
      } else if (kind === 'release') {
        if (!down) continue;
        await market.act(admin, 'asset.release', { asset: down.asset, account: sellers[who].name });
        down.releasedTo = who;
      } else if (live) {
        const { asset } = live;
        if (kind === 'buy' && owners.get(asset) !== who) {
          const order = orderFor(
            (await reader.query('photos', 'Asset', { id: asset }))!,
            'exclusive',
          );
          const due = live.isSold
            ? 'asset_sold'
            : live.status === 'on sale'
              ? 'ok'
              : 'asset_withdrawn';
          if (!check(await market.attempt(buyers[who], 'order.place', order), due)) continue;
          live.isSold = true;
          owners.set(asset, who);
        } else if (kind === 'withdraw') {
          await market.act(sellers[live.who], 'asset.withdraw', { asset, reason });
          if (live.status === 'on sale') live.status = 'withdrawn';
        } else if (kind === 'pull') {
          await market.act(admin, 'asset.pull', { asset, reason });
          live.status = 'pulled';
        } else if (kind === 'relist') {
          const answer = await market.attempt(sellers[live.who], 'asset.relist', { asset });
          if (check(answer, live.status === 'pulled' ? 'not_owner' : 'ok')) live.status = 'on sale';
        } else if (kind === 'takedown' || kind === 'redact') {
          const { kill } = await market.act(admin, `asset.${kind}`, { asset, reason });
          await refundThrough(market, kill);
          [picture.live, picture.down] = [undefined, { asset }];
        }
      }
    }
    const exclusives = pictures.filter(({ live }) => live?.isSold).length;
    const balances = await market.balances(...buyers);
    expect(balances.reduce((sum, coins) => sum + coins)).toBe(30_000 - 100 * exclusives);
    await expectSound(market);
  } finally {
    await market.fresh.close();
  }
}

test('in any history a picture has one asset and one exclusive, and a takedown stays down', async () => {
  const seen = new Set<string>();
  const histories = fc.array(anyMove, { minLength: 50, maxLength: 70 });

  await fc.assert(
    fc.asyncProperty(histories, (moves) => play(moves, seen)),
    { seed: SEED, numRuns: 15, endOnFailure: true },
  );

  // Otherwise the histories have drifted away from the cases that matter.
  expect([...seen]).toEqual(
    expect.arrayContaining([
      ...[
        'publish already_published',
        'publish asset_killed',
        'allow ok',
        'allow already_published',
      ],
      ...['buy ok', 'buy asset_sold', 'buy asset_withdrawn', 'relist ok', 'relist not_owner'],
    ]),
  );
}, 120_000);
