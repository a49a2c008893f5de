import { Readable } from 'node:stream';
import { credentialFrom } from '../../client/sealed/credential';
import { idArgument } from '../shared/arguments';
import { printTable } from '../terminal/layout';
import { note, printResult } from '../terminal/output';
import { requireConsent, wantsExplanation } from '../terminal/prompt';
import { noteIfOffline, withOfflineAdvice, openOwnFeed, type OwnOptions } from './open-sealed';
import { grantDetails, memberColumns, memberLine } from './view';

interface GrantOptions extends OwnOptions {
  filter?: string;
  from?: string;
  to?: string;
  request?: string;
  yes?: boolean;
}

export async function list(options: OwnOptions, name: string): Promise<void> {
  const feed = await openOwnFeed(options, name);
  const members = await withOfflineAdvice(feed.members.list());
  await printTable(options, Readable.from(members), memberColumns);
  if (options.json) return;
  if (members.length === 0) note(`Nobody has asked to join ${feed.title}.`);
  for (const { account, hasChangedKeys } of members) {
    const text = `WARNING: ${account} is asking with other keys than before. Somebody may be posing as ${account}.`;
    if (hasChangedKeys) note({ text, style: 'alarm' });
  }
}

export async function grant(options: GrantOptions, name: string, account: string): Promise<void> {
  // An empty date takes away the bound that was asked for.
  const [from, to] = [options.from, options.to].map((date) => (date === '' ? null : date));
  const terms = { filter: options.filter, from, to };
  const wanted = options.request === undefined ? undefined : idArgument(options.request);
  const feed = await openOwnFeed(options, name);
  const shown = await withOfflineAdvice(feed.members.get(account));
  const base = shown.request?.credential ?? shown.credential;
  if (base && !shown.hasChangedKeys) {
    const credential = await credentialFrom(terms, base, undefined);
    if (wantsExplanation(options)) note(...grantDetails(shown, credential), '');
    await requireConsent(options, `Let ${shown.account} read this?`, 'Nothing was granted.');
  }
  const request = wanted ?? shown.request?.id ?? null;
  const member = await withOfflineAdvice(feed.members.grant(account, { ...terms, request }));
  printResult(options, member, memberLine(feed.title, member));
  noteIfOffline(options, name);
}

export function decline(options: OwnOptions, name: string, account: string): Promise<void> {
  return refuse(options, 'decline', name, account);
}

export function revoke(options: OwnOptions, name: string, account: string): Promise<void> {
  return refuse(options, 'revoke', name, account);
}

async function refuse(
  options: OwnOptions,
  verb: 'decline' | 'revoke',
  name: string,
  account: string,
): Promise<void> {
  const feed = await openOwnFeed(options, name);
  const member = await withOfflineAdvice(feed.members[verb](account));
  printResult(options, member, memberLine(feed.title, member));
  noteIfOffline(options, name);
}
