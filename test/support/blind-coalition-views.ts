/** What each party has. A broker's view comes from its folder and its calls, and nothing else. */
import { savedCharter } from '../../client/blind/charter-file';
import { readIdentity } from '../../client/confidential/identity-file';
import type { ConfidentialAsset } from '../../confidential/asset';
import type { AbeKey } from '../../confidential/blind/abe';
import { type Role, ROLES } from '../../confidential/blind/charter';
import { type Header, parseHeader } from '../../confidential/blind/header';
import type { PublisherLetter } from '../../confidential/blind/letters';
import { openMessage, Order, PATHS, readRelayed } from '../../confidential/blind/messages';
import { partPurpose, type Parts, readPart } from '../../confidential/blind/parts';
import { Fields, readJson } from '../../confidential/bytes';
import type { Identity } from '../../confidential/identity';
import { unsealFrom } from '../../confidential/seal';
import type { Call } from './blind-coalition-proxy';

export interface Arrival {
  header: Header;
  body: Buffer;
  /** As they came, so the matcher has none. */
  hits: Buffer;
}

export interface View<R extends Role = Role> {
  role: R;
  identity: Identity;
  calls: Call[];
  /** These four are of the latest epoch. */
  part: Parts[R];
  sealedPart: Buffer;
  openedPart: Buffer;
  arrivals: Arrival[];
  /** All that it ever stored or was sent, both as it came and as its keys open it. */
  bytes: Buffer[];
}
export type Views = { [R in Role]: View<R> };

export interface PublisherView {
  letter: PublisherLetter;
  planted: { id: string; tags: string[] }[];
}

export interface SubscriberView {
  filter: string;
  key: AbeKey;
  read: ConfidentialAsset[];
}

export const bytesOf = ({ method, path, headers, body, reply }: Call): Buffer[] => [
  Buffer.from(`${method} ${path} ${JSON.stringify(headers)}`),
  body,
  reply,
];

function split({ body }: Call): { message: Buffer; file: Buffer } {
  const fields = new Fields(body, 'A recorded call');
  return { message: fields.framed(), file: fields.rest() };
}

/** These take no key, so whoever can listen in front of the matcher has them too. */
export function publicationsIn(calls: Call[]): Arrival[] {
  return calls
    .filter(({ path }) => path === PATHS.publications)
    .map(split)
    .map(({ message, file }) => ({ header: parseHeader(message), body: file, hits: Buffer.of() }));
}

/** `kept` is what its folder has held, and what the next broker has answered it. */
export async function openView<R extends Role>(
  role: R,
  folder: string,
  calls: Call[],
  kept: Buffer[],
): Promise<View<R>> {
  const [{ identity }, charter] = [(await readIdentity(folder))!, (await savedCharter(folder))!];
  const bytes = [...kept, ...calls.flatMap(bytesOf)];
  async function* opened(path: string, from: Role | 'authority') {
    for (const { message, file } of calls.filter((call) => call.path === path).map(split)) {
      const content = await openMessage(charter, { from, to: role }, identity, message);
      bytes.push(content);
      yield { content, file };
    }
  }

  const parts = [];
  for await (const { content, file } of opened(PATHS.orders, 'authority')) {
    const { type, epoch } = readJson(Order, content, 'A recorded order');
    if (type !== 'hold') continue;
    const purpose = partPurpose(role, epoch);
    const openedPart = await unsealFrom(charter.authority, identity, purpose, file, 'A part');
    bytes.push(openedPart);
    parts.push({ epoch, sealedPart: file, openedPart, part: readPart(role, openedPart) });
  }
  const { epoch, ...latest } = parts.at(-1)!;

  const arrived = publicationsIn(calls);
  for await (const { content, file } of opened(PATHS.stream, ROLES[ROLES.indexOf(role) - 1]!)) {
    const { header, hits } = readRelayed(content);
    if (header.length > 0) arrived.push({ header: parseHeader(header), body: file, hits });
  }
  // A broker whose answer is late is sent the same again.
  const distinct = new Map(arrived.map((one) => [one.header.id, one]));
  const arrivals = [...distinct.values()].filter(({ header }) => header.epoch === epoch);
  return { role, identity, calls, ...latest, arrivals, bytes };
}
