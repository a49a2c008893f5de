// Witnesses for trying the idea out. Each joins from a folder of its own as a real one would, but
// its keys are the operator's to use, so it consents to everything.
import { basename } from 'node:path';
import { SetupError } from '../../../protocol/setup-error';
import { catchUp } from '../launcher/channels';
import type { Deployment } from '../launcher/deployment';
import { Launch } from '../launcher/launch';
import { resumedPlan } from '../launcher/plan';
import { runningProcess } from '../launcher/processes';
import { followMarket, type Report, startNodes } from '../launcher/start-nodes';
import { NetworkFolder, type Plan } from '../network-folder';
import { countOn, welcome } from './admission';
import { kept, readExchange } from './exchange';
import { acceptWelcome, requestToJoin } from './newcomer';

const quietly: Report = () => undefined;

export function checkWitnessCount(
  folder: NetworkFolder,
  plan: Plan,
  wanted: number | undefined,
): void {
  const present = folder.localWitnesses().length;
  if (wanted === undefined || wanted === present) return;
  if (wanted < present) {
    throw new SetupError(
      `This network has ${present} such witnesses. \`hyperpubsub network remove\` takes one out.`,
    );
  }
  if (plan.endorsements > 1) {
    throw new SetupError(
      '--witnesses takes the place of --endorsements above 1. Give only one of them.',
    );
  }
  if (plan.admitted.length > present) {
    throw new SetupError(
      '--witnesses is for trying it out on one machine, and other machines have joined this market.',
    );
  }
}

export class LocalWitnesses {
  constructor(
    private readonly founder: Launch,
    private readonly signal: AbortSignal | undefined,
  ) {}

  async approveUpgrade(): Promise<void> {
    for (const folder of this.founder.folder.localWitnesses()) {
      if (!kept(folder, 'welcome', basename(folder.dir))) continue;
      await this.started(folder, async (launch, deployment) => {
        await catchUp(launch);
        await deployment.approveUpgrade();
      });
    }
  }

  /** Starts those that exist, and adds more up to `count`. */
  async bringUp(count: number, report: Report): Promise<void> {
    const { founder } = this;
    const names = founder.folder.localWitnesses().map(({ dir }) => basename(dir));
    for (let number = 1; names.length < count; number++) {
      const name = `witness${number}`;
      if (![...names, ...founder.plan.removed].includes(name)) names.push(name);
    }
    for (const name of names) {
      report(`Starting ${name}`);
      const folder = new NetworkFolder(founder.folder.path('witnesses', name));
      const { host } = founder.plan;
      const asked = await requestToJoin({ dir: folder.dir, role: 'witness', name, host });
      const request = readExchange('request', asked.file);
      const answered = await welcome(founder, request, []);
      await acceptWelcome(folder, readExchange('welcome', answered.file));
      await this.started(folder, (launch, deployment) => followMarket(launch, deployment, quietly));
      await countOn(founder, request, []);
    }
  }

  private async started(
    folder: NetworkFolder,
    work: (launch: Launch, deployment: Deployment) => Promise<void>,
  ): Promise<void> {
    this.signal?.throwIfAborted();
    const isRunning = (name: string): boolean => runningProcess(folder, name) !== undefined;
    const plan = await resumedPlan(folder.readPlan(), { bulk: this.founder.plan.bulk }, isRunning);
    folder.writePlan(plan);
    await new Launch(folder, plan, this.signal).during(async (launch) => {
      await work(launch, await startNodes(launch, quietly));
    });
  }
}
