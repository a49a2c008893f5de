import { z } from 'zod';
import { startBroker, usualPort } from '../../brokers/broker';
import { createHome } from '../../brokers/home';
import { cardIn } from '../../client/blind/card';
import { spacedFingerprint } from '../../client/confidential/fingerprint';
import { Role, ROLES } from '../../confidential/blind/charter';
import { typed, wholeNumber } from '../../protocol/scalars';
import { fingerprintOf } from '../../protocol/sealed';
import { argument, optional } from '../shared/arguments';
import { CommandError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { transport } from '../shared/session';
import { stopSignal } from '../shared/stop-signal';
import { note, printResult } from '../terminal/output';
import { safeJson } from '../terminal/safe-text';
import { startTrial } from './trial';

const Port = typed(wholeNumber(1, 65_535));
const Ports = z
  .tuple([Port, Port, Port], 'must be three ports with commas between them')
  .refine((ports) => new Set(ports).size === ROLES.length, 'must be three different ports');

export async function init(
  options: GlobalOptions & { url?: string },
  given: string,
  folder: string,
): Promise<void> {
  const role = argument(Role, given.toLowerCase(), 'The role');
  const card = await createHome(folder, role, options.url ?? `http://127.0.0.1:${usualPort(role)}`);
  const fingerprint = fingerprintOf(card.keys);
  printResult(
    options,
    { role, url: card.url, fingerprint, card: cardIn(folder) },
    {
      text: `The ${role} for ${card.url} has the fingerprint ${spacedFingerprint(fingerprint)}.`,
      style: 'good',
    },
    `Give ${cardIn(folder)} to the authority, which gives you its charter.`,
  );
}

/** Resolves when the trial that started this broker has ended, even if it already has. */
function trialEnded(): Promise<void> {
  return new Promise((resolve) => {
    if (process.send && !process.connected) resolve();
    else process.once('disconnect', resolve);
  });
}

export async function run(
  options: GlobalOptions & { charter?: string; host?: string; port?: string },
  folder: string,
): Promise<void> {
  const { charter, host, json } = options;
  const port = optional(Port, options.port, '--port');
  const stopping = Promise.race([stopSignal(), trialEnded()]);
  const log = (detail: string): void =>
    note(json ? safeJson({ event: 'broker', folder, detail }) : `${folder}: ${detail}`);
  try {
    const broker = await startBroker(folder, {
      charter,
      host,
      port,
      log,
      transport: transport(options),
    });
    const { role, url } = broker;
    printResult(
      options,
      { role, url },
      { text: `The ${role} listens at ${url}. Ctrl-C stops.`, style: 'good' },
    );
    if (process.connected) process.send?.('ready', () => undefined);
    await stopping;
    await broker.close();
  } finally {
    if (process.connected) process.disconnect();
  }
}

export async function trial(
  options: GlobalOptions & { dir: string; ports?: string },
): Promise<void> {
  const given = options.ports?.split(',').map((port) => port.trim());
  const [matcher, unshuffler, evaluator] = argument(
    Ports,
    given ?? ROLES.map(usualPort),
    '--ports',
  );
  const stopping = stopSignal();
  const flags = options.json ? ['--json'] : [];
  const started = await startTrial(options.dir, { matcher, unshuffler, evaluator }, flags);
  const { authority, charter, brokers } = started;
  printResult(
    options,
    { authority, charter, brokers },
    ...brokers.map(
      ({ role, url, pid }) => `The ${role} listens at ${url}, as process ${pid ?? '?'}.`,
    ),
    {
      text: `The authority is in ${authority}, and its charter is ${charter}. Ctrl-C stops.`,
      style: 'good',
    },
    { text: `Nothing is hidden from whoever can read ${options.dir}.`, style: 'caution' },
  );
  const ended = await Promise.race([stopping, started.ended]);
  await started.stop();
  if (ended)
    throw new CommandError(
      'broker_ended',
      `The ${ended} ended, so the trial has stopped. Start it again; nothing is lost.`,
    );
}
