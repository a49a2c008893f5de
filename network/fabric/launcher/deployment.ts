import { SetupError } from '../../../protocol/setup-error';
import { isOperators } from '../network-folder';
import { chaincodeSpec, packageRelease, type Release } from './chaincode-process';
import type { Launch } from './launch';
import { Lifecycle } from './lifecycle';
import { type ProcessSpec, runningProcess } from './processes';

export interface WaitingUpgrade {
  /** Whether its rules are those of the HyperPubSub that asks. */
  isThisVersion: boolean;
  /** Known only if so. */
  approvedBy: string[];
}

/** This installation's chaincode on one machine's channels. */
export class Deployment {
  private readonly channels: Lifecycle[];

  private constructor(
    private readonly launch: Launch,
    private readonly release: Release,
  ) {
    this.channels = launch.channels.map((role) => new Lifecycle(launch, release, role));
  }

  static async of(launch: Launch): Promise<Deployment> {
    return new Deployment(launch, await packageRelease(launch.folder));
  }

  /** One that is running may have the old rules, and serves the market until the new are agreed. */
  stoppedServers(): ProcessSpec[] {
    return this.servers().filter(({ name }) => !runningProcess(this.launch.folder, name));
  }

  /** For each of this machine's channels. */
  followsChannel(): Promise<boolean[]> {
    return this.each((channel) => channel.followsChannel());
  }

  async isInForce(): Promise<boolean> {
    return (await this.each((channel) => channel.committed())).every((is) => is === 'this');
  }

  /**
   * On the founding machine. `beforeCount` runs once the operator has approved. Resolves to whether
   * it replaced other chaincode.
   */
  async define(beforeCount: () => Promise<unknown>): Promise<boolean> {
    const before = await this.each((channel) => channel.committed());
    const changing = this.channels.filter((_, index) => before[index] !== 'this');
    if (changing.length > 0) {
      await Promise.all(changing.map((channel) => channel.approve()));
      await beforeCount();
    }
    const lacking = new Set((await Promise.all(changing.map((each) => each.lacking()))).flat());
    if (lacking.size > 0) {
      throw new SetupError(
        `The upgrade is waiting for most of the witnesses. Still to run \`hyperpubsub network approve\` with this version: ${[...lacking].join(', ')}.`,
      );
    }
    // From here until the commit, this machine's peers can run neither the old rules nor the new.
    await Promise.all(changing.map((channel) => channel.assertWitnessesAnswer()));
    await this.serve();
    await Promise.all(changing.map((channel) => channel.commit()));
    return before.includes('other');
  }

  /** On any other machine: runs the chaincode that is in force, if it is this installation's. */
  async adopt(): Promise<void> {
    if (!(await this.isInForce())) {
      throw new SetupError(
        "The market's chaincode is not this version's. Run the version of HyperPubSub that the operator runs, or wait until the operator has upgraded.",
      );
    }
    await this.serve();
    if (!isOperators(this.launch.plan.party?.role)) await this.each((channel) => channel.approve());
  }

  async waiting(): Promise<WaitingUpgrade | null> {
    const proposals = (await this.each((channel) => channel.proposed())).filter(
      ({ release }) => release !== 'none',
    );
    if (proposals.length === 0) return null;
    return {
      isThisVersion: proposals.every(({ release }) => release === 'this'),
      approvedBy: proposals
        .map(({ approvedBy }) => approvedBy)
        .reduce((all, some) => all.filter((mspId) => some.includes(mspId))),
    };
  }

  /** A witness approves only rules that it has itself. Its running chaincode stays as it is. */
  async approveUpgrade(): Promise<void> {
    const waiting = await this.waiting();
    if (!waiting?.isThisVersion) {
      throw new SetupError(
        waiting
          ? 'The upgrade that is waiting has other rules than this version of HyperPubSub. Install the version that the operator names, and run this again.'
          : 'No upgrade to this version of HyperPubSub is waiting.',
      );
    }
    await this.each((channel) => channel.approve());
  }

  /** A peer calls a chaincode as soon as it is both installed and defined, so its server is first. */
  private async serve(): Promise<void> {
    await this.launch.start(this.servers());
    await Promise.all(
      this.launch.plan.peers.map(async (peer) => {
        for (const channel of this.channels) await channel.install(peer);
      }),
    );
  }

  private servers(): ProcessSpec[] {
    const { folder, plan } = this.launch;
    return plan.peers.map((peer) => chaincodeSpec(folder, this.release, plan, peer));
  }

  private each<T>(step: (channel: Lifecycle) => Promise<T>): Promise<T[]> {
    return Promise.all(this.channels.map(step));
  }
}
