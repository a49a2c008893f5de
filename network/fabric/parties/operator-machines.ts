// More of the operator's own peers and orderers. They give the operator no power that it lacked, so
// no witness is asked.
import { CHANNELS } from '../../../protocol/channels';
import { SetupError } from '../../../protocol/setup-error';
import { certify, revocationList } from '../launcher/authority';
import { type Holder, holdersOf, ORGANISATIONS } from '../launcher/certificates';
import { addRevocations, type Consenter } from '../launcher/config-edits';
import { removeConsenter, setConsenter } from '../launcher/config-edits';
import { updateChannels } from '../launcher/config-update';
import type { Launch } from '../launcher/launch';
import { nodeName } from '../launcher/plan';
import { addressOf, type NetworkFolder, type Plan } from '../network-folder';
import type { JoinRequest, Welcome } from './exchange';

export type MachineRequest = Extract<JoinRequest, { role: 'operator' }>;

export async function certifyMachine(
  folder: NetworkFolder,
  request: MachineRequest,
): Promise<Welcome['certificates']> {
  const certificates: Welcome['certificates'] = {};
  for (const holder of holdersIn(request)) {
    const keys = request.keys[holder.name];
    if (!keys) throw new SetupError(`The request has no keys for ${holder.name}.`);
    certificates[holder.name] = await certify(folder, holder, request, keys);
  }
  return certificates;
}

export function peersIn(request: JoinRequest): Plan['elsewhere']['peers'] {
  return request.peers.map((port, index) => ({
    name: `${request.name}-${nodeName('peer', index)}`,
    address: addressOf(request, { port }),
  }));
}

export function orderersIn(request: MachineRequest, { certificates }: Welcome): Consenter[] {
  return request.orderers.map((port, index) => ({
    address: addressOf(request, { port }),
    tlsCert: certificates[nodeName('orderer', index)]?.tls ?? '',
  }));
}

export async function addMachine(
  launch: Launch,
  request: MachineRequest,
  welcome: Welcome,
): Promise<void> {
  const orderers = orderersIn(request, welcome);
  for (const orderer of orderers)
    await updateChannels(launch, CHANNELS, (root) => setConsenter(root, orderer));
  const { elsewhere } = withoutMachine(launch.plan, request);
  launch.plan.elsewhere = {
    orderers: [...elsewhere.orderers, ...orderers.map(({ address }) => address)],
    peers: [...elsewhere.peers, ...peersIn(request)],
  };
}

/** Its certificates are revoked, so its peers no longer endorse, nor its gateways submit. */
export async function removeMachine(
  launch: Launch,
  request: MachineRequest,
  welcome: Welcome,
): Promise<void> {
  launch.plan.elsewhere = withoutMachine(launch.plan, request).elsewhere;
  for (const orderer of orderersIn(request, welcome)) {
    await updateChannels(launch, CHANNELS, (root) => removeConsenter(root, orderer));
  }
  for (const owner of ORGANISATIONS) {
    const issued = holdersIn(request)
      .filter((holder) => holder.owner === owner)
      .flatMap(({ name }) => welcome.certificates[name]?.signing ?? []);
    if (issued.length === 0) continue;
    const list = await revocationList(launch.folder, owner, issued);
    await updateChannels(launch, CHANNELS, (root) => addRevocations(root, owner, list));
  }
}

function withoutMachine({ elsewhere }: Plan, request: MachineRequest): Pick<Plan, 'elsewhere'> {
  const own = [...request.peers, ...request.orderers].map((port) => addressOf(request, { port }));
  return {
    elsewhere: {
      orderers: elsewhere.orderers.filter((address) => !own.includes(address)),
      peers: elsewhere.peers.filter(({ address }) => !own.includes(address)),
    },
  };
}

function holdersIn({ peers, orderers }: MachineRequest): Holder[] {
  return holdersOf({
    peers: peers.map((_, index) => ({ name: nodeName('peer', index) })),
    orderers: orderers.map((_, index) => ({ name: nodeName('orderer', index) })),
  });
}
