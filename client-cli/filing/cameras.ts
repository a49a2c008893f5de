import { type CameraLogin, type CameraLogins, createToken } from '../../client';
import { Label } from '../../protocol/account';
import { Licence } from '../../protocol/asset';
import { argument } from '../shared/arguments';
import type { GlobalOptions } from '../shared/flags';
import { PendingRequest } from '../shared/pending';
import { savedDefaults } from '../shared/profiles';
import { openSession, type Session } from '../shared/session';
import { type Field, fields } from '../terminal/layout';
import { type Line, note, print, printResult } from '../terminal/output';
import { oneLine } from '../terminal/safe-text';
import { time } from '../terminal/units';
import { completeListing, givenListing, type ListingFlags } from './listing';

const NO_SFTP =
  'This gateway takes no SFTP. Ask its operator for the address of one that has --sftp-port.';

function addressFields({ gateways: [gateway = ''] }: Session, sftp: CameraLogins['sftp']): Line[] {
  if (!sftp) return [{ text: NO_SFTP, style: 'caution' }];
  return fields([
    ['Server', `${new URL(gateway).hostname}, port ${sftp.port}, by SFTP`],
    ['Host key', sftp.fingerprint],
  ]);
}

function settingFields({ topics, prices, event, gps }: CameraLogin): Field[] {
  const offered = Licence.options.filter((licence) => prices[licence] !== null);
  return [
    ['Topics', topics.join(', ')],
    ['Prices', offered.map((licence) => `${licence} ${String(prices[licence])}`).join(', ')],
    ['Event', event],
    ['GPS', gps],
  ];
}

export async function add(options: GlobalOptions & ListingFlags, given: string): Promise<void> {
  const label = argument(Label, given, 'LABEL');
  const flags = givenListing(options);
  const session = await openSession(options);
  const saved = await savedDefaults(session.profile);
  const { topics, editorial, commercial, exclusive, event, gps, encoding } = completeListing(
    flags,
    saved,
  );
  const grant = {
    label,
    topics,
    prices: { editorial, commercial, exclusive },
    event,
    gps,
    encoding,
  };
  const { client, owner } = session;
  const pending = new PendingRequest<string>([owner, ['cameras add', grant]]);
  await pending.send(createToken(client.name), async (request, token) => {
    const camera = await client.cameras.add(grant, { ...request, token });
    note('Type this into the camera. The password is shown only this once.');
    printResult(
      options,
      camera,
      ...addressFields(session, camera.sftp),
      ...fields([
        ['Username', camera.username, 'strong'],
        ['Password', camera.password, 'strong'],
        ...settingFields(camera),
      ]),
    );
  });
}

export async function list(options: GlobalOptions): Promise<void> {
  const session = await openSession(options);
  const { items, sftp } = await session.client.cameras.list();
  if (!options.json) print(...addressFields(session, sftp));
  for (const camera of items) {
    const refusals = camera.refusals.map(({ at, file, detail }): Field => [
      'REFUSED',
      `${oneLine(file)}, ${time(at)}: ${detail}`,
      'alarm',
    ]);
    const title: Line = { text: `${camera.username}  ${oneLine(camera.label)}`, style: 'strong' };
    printResult(options, camera, '', title, ...fields([...settingFields(camera), ...refusals]));
  }
  if (items.length === 0 && !options.json)
    note('No camera logins. To make one: hyperpubsub cameras add LABEL');
}

export async function revoke(options: GlobalOptions, username: string): Promise<void> {
  const { client } = await openSession(options);
  const camera = await client.cameras.revoke(username);
  printResult(
    options,
    camera,
    `${camera.username} (${oneLine(camera.label)}) can no longer publish.`,
  );
}
