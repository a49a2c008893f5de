// `admit` and `remove` take effect on the founding machine. On a witness's, they give its consent.
import { basename } from 'node:path';
import { SetupError } from '../../../protocol/setup-error';
import { Deployment } from '../launcher/deployment';
import { first, Launch } from '../launcher/launch';
import { whileLocked } from '../launcher/lock';
import { runningProcess } from '../launcher/processes';
import { NetworkFolder } from '../network-folder';
import { countOn, hasStarted, remove, welcome } from './admission';
import { checkNameAndRoot, consentTo, entry, promotion, removal } from './changes';
import { type Consent, fingerprintOf, type JoinRequest, kept, type Written } from './exchange';

export type Outcome =
  | { step: 'consented'; file: string }
  | ({ step: 'welcomed' } & Written)
  | { step: 'admitted' | 'removed'; witnesses: string[]; isOperators: boolean };

/** Whether an earlier run took this very request, so that its fingerprint has been compared. */
export function isAdmitted(dir: string, request: JoinRequest): boolean {
  const known = kept(new NetworkFolder(dir), 'request', request.name);
  return known !== undefined && fingerprintOf(known) === fingerprintOf(request);
}

/** The first run writes the welcome. The second, once the newcomer has joined, counts on it. */
export function admitParty(
  dir: string,
  request: JoinRequest,
  consents: Consent[],
): Promise<Outcome> {
  return onMachine(dir, async (launch) => {
    const { folder, plan } = launch;
    if (plan.party) {
      if (request.role === 'operator') {
        throw new SetupError("The operator's own machines need no witness's consent.");
      }
      checkNameAndRoot(await launch.config('photos'), request);
      const changes = [
        entry(request),
        ...(request.role === 'witness' ? [promotion(request.name)] : []),
      ];
      return {
        step: 'consented',
        file: await consentTo(launch, `admits-${request.name}`, changes),
      };
    }
    const tried = folder.localWitnesses().map(({ dir: each }) => basename(each));
    if (request.role === 'witness' && tried.length > 0) {
      throw new SetupError(
        `The operator has the keys of ${tried.join(', ')}, and so could write without ${request.name}. First take each out with \`hyperpubsub network remove\`.`,
      );
    }
    return whileLocked(folder, async () => {
      const wasWelcomed = kept(folder, 'welcome', request.name) !== undefined;
      const written = await welcome(launch, request, consents);
      const isDue = wasWelcomed && request.role !== 'reader' && (await hasStarted(request));
      if (!isDue) return { step: 'welcomed', ...written };
      await countOn(launch, request, consents);
      return { step: 'admitted', ...(await standing(launch, request.name)) };
    });
  });
}

export function removeParty(dir: string, name: string, consents: Consent[]): Promise<Outcome> {
  return onMachine(dir, async (launch) => {
    if (launch.plan.party) {
      if (!(await launch.config('photos')).organisations.has(name)) {
        throw new SetupError(`No witness or reader is called ${name}.`);
      }
      return {
        step: 'consented',
        file: await consentTo(launch, `removes-${name}`, [removal(name)]),
      };
    }
    await whileLocked(launch.folder, () => remove(launch, name, consents));
    return { step: 'removed', ...(await standing(launch, name)) };
  });
}

export function approveUpgrade(dir: string): Promise<void> {
  return onMachine(dir, async (launch) => {
    if (!launch.plan.party) {
      throw new SetupError(
        'This is for witnesses. The operator approves with `hyperpubsub network up`.',
      );
    }
    await (await Deployment.of(launch)).approveUpgrade();
  });
}

async function standing(
  launch: Launch,
  name: string,
): Promise<{ witnesses: string[]; isOperators: boolean }> {
  const { witnesses } = await launch.config('trades');
  return { witnesses, isOperators: kept(launch.folder, 'request', name)?.role === 'operator' };
}

async function onMachine<T>(dir: string, work: (launch: Launch) => Promise<T>): Promise<T> {
  const launch = new Launch(new NetworkFolder(dir));
  const { folder, plan } = launch;
  if (plan.party && plan.party.role !== 'witness') {
    throw new SetupError("Run this on the machine that founded the market, or on a witness's.");
  }
  if (!runningProcess(folder, first(plan.peers).name)) {
    throw new SetupError(
      `The peer in ${folder.dir} is not running. Start it with \`hyperpubsub network up\`.`,
    );
  }
  return launch.during(work);
}
