import { peer as protos } from '@hyperledger/fabric-protos';
import type { Channel } from '../../../protocol/channels';
import { SetupError } from '../../../protocol/setup-error';
import { ENDORSEMENT_POLICY, majorityOf } from '../channel/config';
import { peersOf } from '../connector/profile';
import { addressOf, MARKET_MSP_ID, mspIdOf, type Peer, writePrivate } from '../network-folder';
import { rootFiles } from './certificates';
import type { Release } from './chaincode-process';
import { first, type Launch } from './launch';
import { assertListening } from './ports';
import { findPrograms, peerMajorVersion } from './programs';

interface Definition {
  name: string;
  version: string;
  sequence: number;
  validation_plugin: string;
  /** An `ApplicationPolicy`, in base64. */
  validation_parameter: string;
}

interface Readiness {
  approvals: Partial<Record<string, boolean>>;
  /** Only from Fabric 3, and only the fields that differ, since approvals are stored as hashes. */
  mismatches?: Partial<Record<string, { items: string[] }>>;
}

/** What Fabric gives as the mismatch of an organisation that has approved nothing. */
const NO_APPROVAL = 'ChaincodeParameters';

/** One channel's chaincode, as this machine's release would define it. */
export class Lifecycle {
  private readonly mspId: string;
  private readonly named: string[];
  private readonly version: string;

  constructor(
    private readonly launch: Launch,
    private readonly release: Release,
    private readonly role: Channel,
  ) {
    const { names, endorsements } = launch.plan;
    this.mspId = mspIdOf(launch.plan);
    this.named = ['--channelID', names[role].channel, '--name', names[role].chaincode];
    this.version = `${release.codeHash.slice(0, 16)}-e${endorsements}`;
  }

  install(peer: Peer): Promise<void> {
    const { packageId, bytes } = this.release.packages[this.role];
    const file = this.launch.folder.nodePath(peer.name, `${this.role}.tar.gz`);
    return this.launch.until(peer.name, 'install the chaincode', async () => {
      const { installed_chaincodes: installed = [] } = await this.query<{
        installed_chaincodes?: { package_id: string }[];
      }>(['queryinstalled'], peer);
      if (installed.some((each) => each.package_id === packageId)) return;
      writePrivate(file, bytes);
      await this.run(['install', file], peer);
    });
  }

  /** Whether the definition in force is this release's, another's, or there is none. */
  async committed(): Promise<'this' | 'other' | 'none'> {
    const current = await this.patiently('read', () => this.current());
    if (!current) return 'none';
    return this.isThis(current) ? 'this' : 'other';
  }

  /** Whether the definition in force, of whichever release, leaves its policy to the channel. */
  async followsChannel(): Promise<boolean> {
    const current = await this.current();
    return current !== undefined && followsChannel(current);
  }

  /** What the operator has approved to follow it. Fabric 2.5 shows only a match. */
  async proposed(): Promise<{ release: 'this' | 'other' | 'none'; approvedBy: string[] }> {
    const inspect = peerMajorVersion(findPrograms()) === 2 ? [] : ['--inspect'];
    const { approvals, mismatches } = await this.readiness(await this.nextSequence(), inspect);
    const approvedBy = Object.keys(approvals).filter((mspId) => approvals[mspId]);
    if (approvals[MARKET_MSP_ID]) return { release: 'this', approvedBy };
    const isOther = mismatches?.[MARKET_MSP_ID]?.items.some((item) => !item.includes(NO_APPROVAL));
    return { release: isOther ? 'other' : 'none', approvedBy: [] };
  }

  /** For this organisation: the definition in force if it is this release's, and else the next. */
  approve(): Promise<void> {
    const { packageId } = this.release.packages[this.role];
    return this.patiently('approve', async () => {
      const current = await this.current();
      const isInForce = this.isThis(current);
      const sequence = (current?.sequence ?? 0) + (isInForce ? 0 : 1);
      const { approvals } = await (isInForce
        ? this.query<Readiness>(['querycommitted', ...this.named])
        : this.readiness(sequence));
      if (approvals[this.mspId]) return;
      const approval = [...this.definition(sequence), '--package-id', packageId];
      await this.run(['approveformyorg', ...approval, ...this.submitFlags()]);
    });
  }

  /** The witnesses who have yet to approve, if too few have. */
  lacking(): Promise<string[]> {
    return this.patiently('read', async () => {
      const { witnesses } = await this.launch.config(this.role);
      if (witnesses.length === 0) return [];
      const { approvals } = await this.readiness(await this.nextSequence());
      const others = witnesses.filter((mspId) => !approvals[mspId]);
      return witnesses.length - others.length < majorityOf(witnesses.length) ? others : [];
    });
  }

  /** @throws SetupError unless enough of the witnesses who have approved can be reached. */
  async assertWitnessesAnswer(): Promise<void> {
    await this.patiently('read', async () => this.witnessFlags(await this.nextSequence()));
  }

  commit(): Promise<void> {
    return this.patiently('commit', async () => {
      const current = await this.current();
      if (this.isThis(current)) return;
      const sequence = (current?.sequence ?? 0) + 1;
      const endorsers = [...this.submitFlags(), ...(await this.witnessFlags(sequence))];
      await this.run(['commit', ...this.definition(sequence), ...endorsers]);
    });
  }

  /** A peer endorses a definition only if its own organisation has approved it. */
  private async witnessFlags(sequence: number): Promise<string[]> {
    const config = await this.launch.config(this.role);
    if (config.witnesses.length === 0) return [];
    const { approvals } = await this.readiness(sequence);
    const peers = config.witnesses
      .filter((mspId) => approvals[mspId])
      .flatMap((mspId) => peersOf(config, mspId).slice(0, 1));
    const reached = await Promise.allSettled(peers.map(({ address }) => assertListening(address)));
    const up = peers.filter((_, index) => reached[index]?.status === 'fulfilled');
    if (up.length < majorityOf(config.witnesses.length)) {
      const down = peers.filter((peer) => !up.includes(peer)).map(({ name }) => name);
      throw new SetupError(
        `The upgrade needs most witnesses' peers. No answer from ${down.join(', ')}.`,
      );
    }
    return up.flatMap(({ mspId = '', address, tlsCa = '' }) => {
      const file = this.launch.folder.path('channels', `${mspId}-tls.pem`);
      writePrivate(file, tlsCa);
      return ['--peerAddresses', address, '--tlsRootCertFiles', file];
    });
  }

  /** Which package is approved is private data, which only the peers that endorse it get. */
  private submitFlags(): string[] {
    const { folder, plan } = this.launch;
    const tlsCa = ['--tlsRootCertFiles', rootFiles(folder, 'peers').tls];
    return [
      ...this.launch.ordererFlags(),
      ...plan.peers.flatMap((peer) => ['--peerAddresses', addressOf(plan, peer), ...tlsCa]),
      ...['--waitForEventTimeout', '15s'],
    ];
  }

  /**
   * With no policy of its own a chaincode follows the channel's, so witnesses can come and go
   * without a new definition. One signature cannot count twice, so a role named twice takes two peers.
   */
  private definition(sequence: number): string[] {
    const peers = Array<string>(this.launch.plan.endorsements).fill(`'${MARKET_MSP_ID}.peer'`);
    const policy = peers.length > 1 ? ['--signature-policy', `AND(${peers.join(', ')})`] : [];
    return [...this.named, '--version', this.version, '--sequence', `${sequence}`, ...policy];
  }

  private isThis(definition: Definition | undefined): boolean {
    if (definition?.version !== this.version) return false;
    return this.launch.plan.endorsements > 1 || followsChannel(definition);
  }

  private async current(): Promise<Definition | undefined> {
    const { channel, chaincode } = this.launch.plan.names[this.role];
    const { chaincode_definitions: all = [] } = await this.query<{
      chaincode_definitions?: Definition[];
    }>(['querycommitted', '--channelID', channel]);
    return all.find(({ name }) => name === chaincode);
  }

  private async nextSequence(): Promise<number> {
    return ((await this.current())?.sequence ?? 0) + 1;
  }

  private readiness(sequence: number, flags: string[] = []): Promise<Readiness> {
    return this.query(['checkcommitreadiness', ...this.definition(sequence), ...flags]);
  }

  private patiently<T>(verb: string, step: () => Promise<T>): Promise<T> {
    const { name } = first(this.launch.plan.peers);
    return this.launch.until(name, `${verb} the ${this.role} chaincode`, step);
  }

  private run(args: readonly string[], peer?: Peer): Promise<string> {
    return this.launch.peerCommand(['lifecycle', 'chaincode', ...args], peer);
  }

  private async query<T>(args: readonly string[], peer?: Peer): Promise<T> {
    return JSON.parse(await this.run([...args, '--output', 'json'], peer)) as T;
  }
}

function followsChannel({ validation_plugin, validation_parameter }: Definition): boolean {
  const bytes = Buffer.from(validation_parameter, 'base64');
  const path = protos.ApplicationPolicy.deserializeBinary(bytes).getChannelConfigPolicyReference();
  return validation_plugin === 'vscc' && path === ENDORSEMENT_POLICY;
}
