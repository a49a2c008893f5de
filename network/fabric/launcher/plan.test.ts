import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { byChannel, DEFAULT_CHANNEL_NAMES } from '../../../protocol/channels';
import { NetworkFolder, ordererAddresses } from '../network-folder';
import { avoidedOrderers } from './peer-process';
import { hasMoved, newPlan } from './plan';

test.each([3, 5, 6, 7, 8, 9])(
  'of %i orderers, each is avoided by one of three peers, and no peer avoids half',
  async (orderers) => {
    const plan = await newPlan({ peers: 3, orderers });
    const avoided = plan.peers.map((peer) => avoidedOrderers(plan, peer));

    expect(new Set(avoided.flat())).toEqual(new Set(ordererAddresses(plan)));
    for (const { length } of avoided) expect(length * 2).toBeLessThan(orderers);
  },
);

test.each([
  [1, 3],
  [6, 2],
])('%i peers avoid none of %i orderers', async (peers, orderers) => {
  const plan = await newPlan({ peers, orderers });
  expect(plan.peers.flatMap((peer) => avoidedOrderers(plan, peer))).toEqual([]);
});

test('a plan of format 1 keeps where its orderers were, and a move that was cut short', () => {
  const folder = new NetworkFolder(mkdtempSync(join(tmpdir(), 'hps-plan-')));
  const orderers = [{ name: 'orderer0', port: 3, adminPort: 9, firstPort: 1, raftPort: 2 }];
  const peers = [{ name: 'peer0', port: 4, chaincodePorts: byChannel(() => 5) }];
  const first = {
    format: 1,
    names: DEFAULT_CHANNEL_NAMES,
    endorsements: 1,
    bulk: true,
    orderers,
    peers,
  };
  writeFileSync(folder.planFile, JSON.stringify(first));

  const plan = folder.readPlan();
  rmSync(folder.dir, { recursive: true });

  expect(plan).toMatchObject({ host: '127.0.0.1', peers, formerAddresses: ['127.0.0.1:1'] });
  expect(plan.orderers).toEqual([
    { name: 'orderer0', port: 3, adminPort: 9, listedAt: '127.0.0.1:2' },
  ]);
  expect(hasMoved(plan, plan.orderers[0])).toBe(true);
});
