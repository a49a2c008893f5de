import { readFileSync } from 'node:fs';
import { CHANNELS } from '../../../protocol/channels';
import { addressOf } from '../network-folder';
import { nodeMaterial } from './certificates';
import { heightOf } from './channels';
import { setConsenter } from './config-edits';
import { type Edit, updateChannels } from './config-update';
import { first, type Launch } from './launch';
import { ordererSpec } from './orderer-process';
import { changesHost } from './plan';
import { stopProcess } from './processes';

/** Tells every channel about the orderers that have a new port or host. */
export async function moveOrderers(launch: Launch): Promise<void> {
  const { folder, plan } = launch;
  const edit: Edit = (root) => {
    for (const orderer of plan.orderers) {
      const tlsCert = readFileSync(nodeMaterial(folder, 'orderers', orderer.name).tlsCert, 'utf8');
      setConsenter(root, { address: addressOf(plan, orderer), tlsCert });
    }
  };
  await updateChannels(launch, CHANNELS, edit);

  // When all of them move, one that missed the news would never find the others again.
  for (const orderer of plan.orderers.filter((each) => changesHost(plan, each))) {
    for (const role of CHANNELS) {
      const height = await first(launch.links).height(plan.names[role].channel);
      await launch.until(orderer.name, 'learn of the move', async () => {
        if ((await heightOf(launch, orderer, role)) < height) throw new Error('it is behind');
      });
    }
  }

  // A running orderer acts on a change of members or certificates, but not of addresses alone.
  await Promise.all(plan.orderers.map(({ name }) => stopProcess(folder, name)));
  for (const orderer of plan.orderers) orderer.listedAt = addressOf(plan, orderer);
  folder.writePlan(plan);
  await launch.start(plan.orderers.map((orderer) => ordererSpec(folder, plan, orderer)));
}
