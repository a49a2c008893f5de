import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBroker } from '../../brokers/broker';
import { createHome } from '../../brokers/home';
import { Authority } from '../../client/blind/authority';
import { charterIn } from '../../client/blind/charter-file';
import { Epochs } from '../../client/blind/epochs';
import { Mailbox, type MailboxReading } from '../../client/blind/mailbox';
import { makeRequest } from '../../client/blind/party';
import { BlindPublisher } from '../../client/blind/publisher';
import { type Role, ROLES } from '../../confidential/blind/charter';
import { freePort } from '../../network/fabric/launcher/ports';
import { all } from './sealed-people';
import { spawnCli } from './serve';

export type BlindSystem = Awaited<ReturnType<typeof startBlindSystem>>;

/**
 * An authority and its three brokers on loopback, in this process unless `asProcesses`. `addressOf`
 * gives the charter's address for a broker that listens on `port`, such as a proxy's.
 */
export async function startBlindSystem({
  asProcesses = false,
  addressOf = async (_role: Role, port: number) => `http://127.0.0.1:${port}`,
} = {}) {
  const root = mkdtempSync(join(tmpdir(), 'hps-blind-'));
  const path = (...parts: string[]) => join(root, ...parts);
  const ports = new Set<number>();
  const cards = [];
  const portOf = {} as Record<Role, number>;
  for (const role of ROLES) {
    portOf[role] = await freePort(ports);
    cards.push(await createHome(path(role), role, await addressOf(role, portOf[role])));
  }
  const authority = await Authority.create(path('authority'), cards);
  const charterPath = charterIn(authority.folder);
  const epochs = new Epochs(authority);
  const running = new Map<Role, () => Promise<unknown>>();

  async function start(role: Role) {
    if (!asProcesses) {
      const broker = await startBroker(path(role), {
        charter: charterPath,
        port: portOf[role],
        log: () => undefined,
      });
      running.set(role, () => broker.close());
      return;
    }
    const broker = spawnCli([
      'blind',
      'broker',
      'run',
      path(role),
      '--charter',
      charterPath,
      `--port=${portOf[role]}`,
    ]);
    running.set(role, () => (broker.child.kill('SIGKILL'), broker.ended));
    await broker.printed(/listens at/);
  }

  /** A process is killed with SIGKILL. */
  async function stop(role: Role) {
    const end = running.get(role);
    running.delete(role);
    await end?.();
  }

  function file(content: string | Buffer) {
    const name = path(randomUUID());
    writeFileSync(name, content);
    return name;
  }

  /** It can publish from the next epoch on. */
  async function publisher(name: string, { isEnrolled = true } = {}) {
    const party = await makeRequest(path(randomUUID()), { type: 'publisher', name }, charterPath);
    if (isEnrolled) await authority.enrol({ name, keys: party.identity.keys });
    const client = new BlindPublisher(party);
    const publish = (caption: string, listing = {}, content: string | Buffer = randomUUID()) =>
      client.publish(file(content), { kind: 'file', topics: ['sport'], caption, ...listing });
    return { party, client, publish };
  }

  /** It is served from the next epoch on. */
  async function subscriber(filter: string, terms: { owner?: string; to?: string } = {}) {
    const party = await makeRequest(path(randomUUID()), { type: 'mailbox', filter }, charterPath);
    const request = await authority.readRequest(file(party.request), 'mailbox');
    await authority.approve(await authority.consider(request, { owner: 'an agency', ...terms }));
    const [mailbox, output] = [new Mailbox(party, 'desk'), join(party.folder, 'output')];
    const read = (options?: MailboxReading) => all(mailbox.read(output, options));
    const captions = async (options?: MailboxReading) =>
      (await read(options))
        .filter((one) => one.type === 'publication')
        .map((one) => one.asset.caption);
    return { party, name: party.identity.fingerprint, mailbox, output, read, captions };
  }

  /** Until the evaluator has all that the matcher has taken. */
  async function settled() {
    for (const role of ['matcher', 'unshuffler'] as const) {
      while ((await epochs.link(role).status()).waiting > 0) await sleep(5);
    }
  }

  async function nextEpoch() {
    const started = await all(epochs.start());
    await settled();
    return started.at(-1)!.epoch;
  }

  async function close() {
    await Promise.all(ROLES.map(stop));
    rmSync(root, { recursive: true, force: true });
  }

  await Promise.all(ROLES.map(start));
  return {
    ...{ path, file, authority, charterPath, epochs },
    ...{ start, stop, publisher, subscriber, settled, nextEpoch, close },
  };
}
