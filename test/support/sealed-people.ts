import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '../../client';
import type {
  ConfidentialListing,
  OwnFeed,
  SealedEvent,
  SealedReadOptions,
  SealingOptions,
} from '../../client';
import { sha256Hex } from '../../protocol/hashing';
import type { Market, User } from './http';

export type People = ReturnType<typeof useSealedPeople>;
export type Device = Awaited<ReturnType<People['device']>>;

export async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const found: T[] = [];
  for await (const item of items) found.push(item);
  return found;
}

export const publicationsIn = (events: SealedEvent[]) =>
  events.filter((event) => event.type === 'publication');

export const captionsIn = (events: SealedEvent[]) =>
  publicationsIn(events).map(({ asset }) => asset.caption);

/** Of the files as they were saved. Jest takes seconds to compare large buffers. */
export const hashesIn = (events: SealedEvent[]) =>
  publicationsIn(events).map(({ path }) => sha256Hex(readFileSync(path)));

export const failure = (code: string, message: RegExp) => ({
  code,
  message: expect.stringMatching(message),
});

/** Users of sealed feeds. Photographers use the first of `at`'s gateways, and customers the second. */
export function useSealedPeople(at: (index: number) => Market) {
  let root: string;
  beforeAll(() => void (root = mkdtempSync(join(tmpdir(), 'hps-sealed-'))));
  afterAll(() => rmSync(root, { recursive: true, force: true }));

  const freshPath = () => join(root, randomUUID());

  function file(bytes: Buffer): string {
    const path = freshPath();
    writeFileSync(path, bytes);
    return path;
  }

  /** It starts with no keys. */
  async function device(user: User, gateway = 0) {
    const home = mkdtempSync(join(root, 'device-'));
    const [folder, output] = [join(home, 'keys'), join(home, 'output')];
    const client = new Client({ gateways: [at(gateway).url], token: user.token });
    const warnings: string[] = [];
    const sealed = await client.sealed(folder, { onWarning: (text) => warnings.push(text) });
    const read = async ({ title }: OwnFeed, options?: SealedReadOptions) =>
      all((await sealed.membership(title)).read(output, options));
    return { user, name: user.account, client, sealed, home, folder, output, warnings, read };
  }

  const photographer = async () => device(await at(0).register('photographer'), 0);
  const customer = async () => device(await at(1).register('customer'), 1);

  /** A new customer for each filter, who has asked for it and been granted it. */
  async function members<const Filters extends string[]>(feed: OwnFeed, ...filters: Filters) {
    const joined = await Promise.all(
      filters.map(async (filter) => {
        const member = await customer();
        await member.sealed.join(feed.title, { filter });
        return member;
      }),
    );
    for (const { name } of joined) await feed.members.grant(name);
    return joined as { [Index in keyof Filters]: (typeof joined)[number] };
  }

  async function publish(
    feed: OwnFeed,
    caption: string,
    given: Partial<ConfidentialListing> & { bytes?: Buffer } = {},
    options?: SealingOptions,
  ) {
    const { bytes = randomBytes(200), ...listing } = given;
    const usual = { kind: 'file' as const, topics: ['sport'], fileName: 'story.bin', caption };
    const published = await feed.publish(file(bytes), { ...usual, ...listing }, options);
    return { ...published, sha256: sha256Hex(bytes) };
  }

  return { freshPath, file, device, photographer, customer, members, publish };
}
