// What the founding machine does to let another one in, or to put it out.
import { rmSync } from 'node:fs';
import { CHANNELS } from '../../../protocol/channels';
import { SetupError } from '../../../protocol/setup-error';
import { METADATA_QUERY } from '../../market/check';
import { Endorser } from '../connector/endorser';
import { peersOf } from '../connector/profile';
import { readPair, rootFiles } from '../launcher/certificates';
import { writeConnectionProfile, writeRoots } from '../launcher/client-files';
import { Deployment } from '../launcher/deployment';
import { first, type Launch } from '../launcher/launch';
import { assertListening } from '../launcher/ports';
import { stopAll } from '../launcher/processes';
import { addressOf, LOOPBACK, MARKET_MSP_ID, mspIdOf, ordererAddresses } from '../network-folder';
import type { Plan } from '../network-folder';
import { checkNameAndRoot, entry, makeChange, promotion, removal } from './changes';
import { type Consent, EXCHANGE_FORMAT, fingerprintOf, type JoinRequest } from './exchange';
import { keep, kept, type Welcome, type Written } from './exchange';
import {
  addMachine,
  certifyMachine,
  orderersIn,
  peersIn,
  removeMachine,
} from './operator-machines';

const READY_MS = 20_000;
const MOST_WITNESSES = 15;

/** Lets it read the ledger, and writes what it needs to find that. */
export async function welcome(
  launch: Launch,
  request: JoinRequest,
  consents: readonly Consent[],
): Promise<Written> {
  const { folder, plan } = launch;
  const { name } = request;
  const known = kept(folder, 'request', name);
  if (plan.removed.includes(name) || (known && fingerprintOf(known) !== fingerprintOf(request))) {
    throw new SetupError(`The name ${name} has been used. Ask for a request under another.`);
  }
  if (!plan.admitted.includes(name)) {
    await checkNewcomer(launch, request);
    if (request.role !== 'operator') await makeChange(launch, entry(request), consents);
    keep(folder, request);
    plan.admitted.push(name);
    folder.writePlan(plan);
  }
  return keep(folder, kept(folder, 'welcome', name) ?? (await welcomeFor(launch, request)));
}

/** Whether its first peer takes connections, as it does from the start of its `join`. */
export function hasStarted(request: JoinRequest): Promise<boolean> {
  return assertListening(first(peersIn(request)).address).then(
    () => true,
    () => false,
  );
}

/** Only a machine that has caught up is counted on, or the market would stop until it had. */
export async function countOn(
  launch: Launch,
  request: JoinRequest,
  consents: readonly Consent[],
): Promise<void> {
  const issued = kept(launch.folder, 'welcome', request.name);
  if (!issued || request.role === 'reader') return;
  await awaitReady(launch, request, issued);
  if (request.role === 'operator') await addMachine(launch, request, issued);
  else await makeChange(launch, promotion(request.name), consents);
  await record(launch);
}

export async function remove(
  launch: Launch,
  name: string,
  consents: readonly Consent[],
): Promise<void> {
  const { folder, plan } = launch;
  if (!plan.admitted.includes(name)) {
    const known = plan.admitted.join(', ') || 'none';
    throw new SetupError(`No party is called ${name}. Those admitted are: ${known}.`);
  }
  const [request, issued] = [kept(folder, 'request', name), kept(folder, 'welcome', name)];
  if (request?.role !== 'operator') await makeChange(launch, removal(name), consents);
  else if (issued) await removeMachine(launch, request, issued);

  for (const witness of folder.localWitnesses()) {
    if (mspIdOf(witness.readPlan()) !== name) continue;
    await stopAll(witness);
    rmSync(witness.dir, { recursive: true });
  }
  plan.admitted = plan.admitted.filter((each) => each !== name);
  plan.removed.push(name);
  await record(launch);
}

async function record(launch: Launch): Promise<void> {
  launch.folder.writePlan(launch.plan);
  writeConnectionProfile(launch.folder, launch.plan);
  writeRoots(launch.folder, await launch.config('photos'));
}

async function checkNewcomer(launch: Launch, request: JoinRequest): Promise<void> {
  const { plan } = launch;
  if ((plan.host === LOOPBACK) !== (request.host === LOOPBACK)) {
    throw new SetupError(
      plan.host === LOOPBACK
        ? "This machine's nodes listen on loopback, where no other can reach them. First run `hyperpubsub network up --host ADDRESS`."
        : `${request.name} would listen on loopback, where nobody can reach it. Ask for a request with another --host.`,
    );
  }
  // Older chaincode has a policy of its own, in which no witness would count.
  if (!(await (await Deployment.of(launch)).isInForce())) {
    throw new SetupError(
      "The market's chaincode is not this version's. First run `hyperpubsub network up`.",
    );
  }
  if (request.role === 'operator') return;

  const config = await launch.config('photos');
  if (request.role === 'witness') checkOneEndorser(plan);
  if (request.role === 'witness' && config.witnesses.length >= MOST_WITNESSES) {
    throw new SetupError(`A market can have at most ${MOST_WITNESSES} witnesses.`);
  }
  checkNameAndRoot(config, request);
}

/** `up` refuses to change the number while any other party is in. */
export function checkOneEndorser({ endorsements, admitted }: Plan): void {
  if (endorsements === 1) return;
  const lower = 'run `hyperpubsub network up --endorsements 1`';
  const advice =
    admitted.length === 0
      ? `First ${lower}.`
      : `That number cannot change while others rely on it. First take out ${admitted.join(', ')} with \`hyperpubsub network remove\`, and then ${lower}. Whoever was removed can join again under a new name.`;
  throw new SetupError(`A witness takes the place of the operator's second endorser. ${advice}`);
}

async function welcomeFor({ folder, plan }: Launch, request: JoinRequest): Promise<Welcome> {
  const own = plan.peers.map((peer) => ({
    name: `founder-${peer.name}`,
    address: addressOf(plan, peer),
  }));
  return {
    kind: 'welcome',
    format: EXCHANGE_FORMAT,
    name: request.name,
    request: fingerprintOf(request),
    names: plan.names,
    endorsements: plan.endorsements,
    orderers: ordererAddresses(plan),
    formerAddresses: plan.formerAddresses,
    peers: [...own, ...plan.elsewhere.peers],
    roots: {
      peers: readPair(rootFiles(folder, 'peers')),
      orderers: readPair(rootFiles(folder, 'orderers')),
    },
    certificates: request.role === 'operator' ? await certifyMachine(folder, request) : {},
  };
}

/** A peer answers for a chaincode only once it has caught up with its approval, and runs it. */
async function awaitReady(launch: Launch, request: JoinRequest, issued: Welcome): Promise<void> {
  const isOwn = request.role === 'operator';
  const addresses = peersIn(request).map(({ address }) => address);
  const nodes = peersOf(
    await launch.config('trades'),
    isOwn ? MARKET_MSP_ID : request.name,
    addresses,
  );
  const { clientTls, deadlines } = launch.linkSettings;
  const endorsers = nodes.map((node) => new Endorser(node, clientTls));
  const check = async (): Promise<void> => {
    for (const role of CHANNELS) {
      const query = first(launch.links).sign(launch.plan.names[role], METADATA_QUERY, []);
      await Promise.all(endorsers.map((each) => each.propose(query, deadlines.proposalMs)));
    }
    for (const { address } of isOwn ? orderersIn(request, issued) : [])
      await assertListening(address);
  };
  const goal = `use ${request.name}, which must first finish \`hyperpubsub network join\``;
  await launch.until(undefined, goal, check, READY_MS).finally(() => {
    for (const endorser of endorsers) endorser.close();
  });
}
