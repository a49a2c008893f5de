import { join } from 'node:path';
import { Authority } from '../../client/blind/authority';
import { Epochs, type EpochSummary } from '../../client/blind/epochs';
import { spacedFingerprint } from '../../client/confidential/fingerprint';
import { ROLES } from '../../confidential/blind/charter';
import { messageOf } from '../../support/errors';
import { lockFolder } from '../../support/folder-lock';
import { EXIT } from '../shared/exit';
import { transport } from '../shared/session';
import { fields } from '../terminal/layout';
import { note, printEach, printResult } from '../terminal/output';
import type { AuthorityOptions } from './authority';
import { withOutageAdvice } from './parties';
import { brokerField, type BrokerReport, epochText, type ShownEpoch } from './view';

const shown = ({ epoch, plannedAt, publishers, mailboxes }: EpochSummary): ShownEpoch => ({
  ...{ epoch, plannedAt, publishers },
  mailboxes: mailboxes.length,
});

export async function start(
  options: AuthorityOptions & { ifChanged?: boolean; restored?: boolean },
): Promise<void> {
  const authority = await Authority.open(options.dir);
  const release = lockFolder(
    join(authority.folder, 'epoch.lock'),
    'Another command is starting an epoch.',
  );
  async function* started(): AsyncGenerator<ShownEpoch> {
    const epochs = new Epochs(authority, transport(options));
    for await (const one of epochs.start(options)) yield shown(one);
  }
  try {
    const count = await withOutageAdvice(
      printEach(options, started(), (one) => [
        { text: `Started epoch ${epochText(one)}.`, style: 'good' },
      ]),
      'An epoch needs all three brokers. Run the same command again: it carries on where it stopped.',
    );
    if (count === 0 && !options.json) note('Nothing has changed, so the epoch goes on.');
  } finally {
    release();
  }
}

export async function status(options: AuthorityOptions): Promise<void> {
  const authority = await Authority.open(options.dir);
  const epochs = new Epochs(authority, transport(options));
  const brokers = await Promise.all(
    ROLES.map(async (role): Promise<BrokerReport> => {
      const { url } = authority.charter.brokers[role];
      try {
        const { epoch, waiting, fault } = await epochs.link(role).status();
        return { role, url, epoch, waiting, fault };
      } catch (error) {
        return { role, url, epoch: null, waiting: null, fault: messageOf(error) };
      }
    }),
  );
  const [latest, hasChanges] = [await epochs.latest(), await epochs.hasChanges()];
  const { fingerprint } = authority.identity;
  const epoch = latest ? shown(latest) : null;
  const lines = fields([
    ['Authority', spacedFingerprint(fingerprint)],
    ['Epoch', epoch ? epochText(epoch) : 'none yet', 'strong'],
    ['Changes', hasChanges ? 'some wait for "hyperpubsub blind authority epoch"' : null, 'caution'],
    ...brokers.map(brokerField),
  ]);
  printResult(options, { fingerprint, latest: epoch, hasChanges, brokers }, ...lines);
  if (brokers.some(({ fault }) => fault !== null)) process.exitCode = EXIT.unreachable;
}
