import { CHANNELS } from '../../../protocol/channels';
import { initMarket, METADATA_QUERY, upgradeMarket } from '../../market';
import { connectNetwork } from '../connector/connect';
import { Heights } from '../connector/heights';
import { MARKET_MSP_ID } from '../network-folder';
import { first, type Launch } from './launch';

const INIT_COMMIT_MS = 15_000;

/** Resolves once every peer is up to date and can gather what a gateway's transaction needs. */
export async function awaitEndorsements(launch: Launch): Promise<void> {
  const { links } = launch;
  for (const channel of CHANNELS) {
    const target = launch.plan.names[channel];
    const heights = new Heights(target.channel, links, new Set());
    await Promise.all(
      links.map((link) =>
        launch.until(link.name, `endorse on ${target.channel}`, async () => {
          await heights.survey();
          await heights.reach(link);
          await link.endorse(target, METADATA_QUERY, []);
        }),
      ),
    );
  }
}

/** Runs `Init` on the channels that lack it, if asked to, and upgrades a market that is open. */
export async function openMarket(
  launch: Launch,
  init: boolean,
  report: (step: string) => void,
): Promise<void> {
  const { folder, plan } = launch;
  const { name } = first(plan.peers);
  const deadlines = { commitMs: INIT_COMMIT_MS };
  const operator = await connectNetwork(folder.dir, { as: 'operator', peer: name, deadlines });
  try {
    const market = { names: plan.names, submitters: [MARKET_MSP_ID], tokenFile: folder.tokenFile };
    if (init) {
      report('Opening the market');
      await launch.until(name, 'commit Init', () => initMarket(operator, market));
    }
    await launch.until(name, 'upgrade the market', () => upgradeMarket(operator, report));
  } finally {
    await operator.close();
  }
}
