/** The cast at work with three real brokers, each behind a proxy that records what it is sent. */
import { randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBroker } from '../../brokers/broker';
import { createHome } from '../../brokers/home';
import { Authority } from '../../client/blind/authority';
import { BrokerLink } from '../../client/blind/broker-link';
import { charterIn } from '../../client/blind/charter-file';
import { Epochs } from '../../client/blind/epochs';
import { Mailbox } from '../../client/blind/mailbox';
import { makeRequest, type Party } from '../../client/blind/party';
import { BlindPublisher } from '../../client/blind/publisher';
import { type BlindCharter, type Role, ROLES } from '../../confidential/blind/charter';
import { MailboxLetter } from '../../confidential/blind/letters';
import { EntryReply, PATHS, RECIPIENT_HEADER } from '../../confidential/blind/messages';
import { PROOF_HEADER } from '../../confidential/blind/proof';
import {
  byDesk,
  type Desk,
  DESKS,
  MAILBOXES,
  NICKNAMES,
  OWNERS,
  type Photo,
  PHOTOS,
  PIA,
  QUENTIN,
  TOPICS,
} from './blind-coalition-cast';
import { type Call, recordingProxy } from './blind-coalition-proxy';
import { fetchLetter, plant } from './blind-coalition-publisher';
import { openView, type SubscriberView, type Views } from './blind-coalition-views';
import { contentsOf } from './markers';
import { all } from './sealed-people';

export type Scene = Awaited<ReturnType<typeof play>>;
type Stage = Awaited<ReturnType<typeof setUp>>;

/** Everything has stopped by the time it returns. */
export async function playScene(): Promise<Scene> {
  const root = mkdtempSync(join(tmpdir(), 'hps-coalitions-'));
  const running: { close(): Promise<void> }[] = [];
  try {
    return await play(await setUp(root, running));
  } finally {
    for (const server of running.reverse()) await server.close();
    rmSync(root, { recursive: true, force: true });
  }
}

async function setUp(root: string, running: { close(): Promise<void> }[]) {
  const path = (name: string = randomUUID()) => join(root, name);
  const brokers = [];
  for (const role of ROLES) {
    const proxy = await recordingProxy();
    running.push(proxy);
    const card = await createHome(path(role), role, proxy.url);
    brokers.push({ role, proxy, card, stored: [] as Buffer[] });
  }
  const cards = brokers.map(({ card }) => card);
  const authority = await Authority.create(path('authority'), cards);
  const charter = charterIn(authority.folder);
  for (const { role, proxy } of brokers) {
    const broker = await startBroker(path(role), { charter, port: 0, log: () => undefined });
    running.push(broker);
    proxy.forwardTo(broker.url);
  }
  return { path, brokers, authority, charter, epochs: new Epochs(authority) };
}

/** Until the evaluator has all that the matcher has taken. */
async function settled({ epochs }: Stage): Promise<void> {
  for (const role of ['matcher', 'unshuffler'] as const) {
    while ((await epochs.link(role).status()).waiting > 0) await sleep(5);
  }
}

async function takeViews(stage: Stage): Promise<Views> {
  const { path, brokers } = stage;
  await settled(stage);
  const views: Partial<Record<Role, unknown>> = {};
  for (const [index, { role, proxy, stored }] of brokers.entries()) {
    stored.push(...(await all(contentsOf(path(role)))));
    const sent = brokers[index + 1]?.proxy.calls.filter((call) => call.path === PATHS.stream);
    const kept = [...stored, ...(sent ?? []).map(({ reply }) => reply)];
    views[role] = await openView(role, path(role), [...proxy.calls], kept);
  }
  return views as Views;
}

async function play(stage: Stage) {
  const { path, authority, charter, epochs } = stage;
  function file(content: Buffer) {
    const name = path();
    writeFileSync(name, content);
    return name;
  }

  await authority.addTopics(TOPICS);
  const publishers: Record<string, Party> = {};
  for (const name of [PIA, QUENTIN, 'mallory']) {
    publishers[name] = await makeRequest(path(), { type: 'publisher', name }, charter);
    await authority.enrol({ name, keys: publishers[name].identity.keys });
  }
  const parties = {} as Record<Desk, Party>;
  for (const desk of DESKS) {
    const { filter } = MAILBOXES[desk];
    const party = await makeRequest(path(NICKNAMES[desk]), { type: 'mailbox', filter }, charter);
    const request = await authority.readRequest(file(party.request), 'mailbox');
    await authority.approve(await authority.consider(request, { owner: OWNERS[desk] }));
    parties[desk] = party;
  }
  async function publish({ by, topics, caption, editorial, title, fileName, ...rest }: Photo) {
    const listing = { kind: 'file' as const, topics, caption, editorial, title, fileName };
    const content = file(Buffer.alloc(1000, rest.original));
    await new BlindPublisher(publishers[by]!).publish(content, listing, { again: true });
  }

  await all(epochs.start());
  for (const photo of PHOTOS) await publish(photo);
  await settled(stage);
  const subscribers = {} as Record<Desk, SubscriberView>;
  for (const desk of DESKS) subscribers[desk] = await readMailbox(parties[desk], NICKNAMES[desk]);
  const honest = await takeViews(stage);
  const peeked = await peek(authority.charter, honest.evaluator.calls);

  const publisher = await plant(publishers.mallory!);
  const planted = await takeViews(stage);

  await all(epochs.start());
  await publish(PHOTOS[0]!);
  const laterLetter = await fetchLetter(publishers.mallory!);
  const later = await takeViews(stage);

  return {
    /** Before anything is planted, so that a coalition without her gains nothing from her work. */
    honest,
    planted,
    /** A second epoch, in which the first photo is published again. */
    later,
    ...{ publisher, laterLetter, subscribers, peeked },
    /** For assertions only. */
    truth: {
      identities: byDesk((desk) => parties[desk].identity),
      folders: byDesk((desk) => parties[desk].folder),
      authorityFiles: await all(contentsOf(authority.folder)),
      subscribersFiles: await all(contentsOf(...DESKS.map((desk) => parties[desk].folder))),
    },
  };
}

async function readMailbox(party: Party, nickname: string): Promise<SubscriberView> {
  const events = await all(new Mailbox(party, nickname).read(join(party.folder, 'output')));
  const place = JSON.parse(readFileSync(join(party.folder, 'reading.json'), 'utf8'));
  const { filter, key } = MailboxLetter.parse(place.letter).grant!;
  const read = events.flatMap((event) => (event.type === 'publication' ? [event.asset] : []));
  return { filter, key, read };
}

/** What the evaluator says to a stranger who has overheard a mailbox's first request. */
async function peek(charter: BlindCharter, overheard: Call[]): Promise<Record<string, string[]>> {
  const link = new BrokerLink(charter, 'evaluator');
  const answerTo = (path: string, headers: Record<string, string>) =>
    link.get({ path: `${PATHS.entries}/${path}`, headers }, EntryReply).then(
      ({ entry }) => entry?.type ?? 'nothing',
      (error) => error.code,
    );
  const firsts = overheard.filter(({ path }) => path.startsWith(`${PATHS.entries}/1?`));
  const peeked: Record<string, string[]> = {};
  for (const [index, { headers }] of firsts.entries()) {
    const name = { [RECIPIENT_HEADER]: String(headers[RECIPIENT_HEADER.toLowerCase()]) };
    const withProofOf = (call: Call) => ({
      ...name,
      [PROOF_HEADER]: String(call.headers[PROOF_HEADER.toLowerCase()]),
    });
    const [own, another] = [withProofOf(firsts[index]!), withProofOf(firsts.at(index - 1)!)];
    peeked[name[RECIPIENT_HEADER]] = [
      await answerTo('1', own),
      ...(await Promise.all([answerTo('1', name), answerTo('1', another)])),
      ...(await Promise.all([answerTo('2', own), answerTo('2/body', own)])),
    ];
  }
  return peeked;
}
