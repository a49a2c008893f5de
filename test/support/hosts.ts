import { execFileSync, spawnSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import { type Started, startProcess } from './process';
import { until } from './wait';

/** Starts a command in a network of its own, in which it may make more, even as an ordinary user. */
export const ISOLATED = [
  'unshare',
  '--map-root-user',
  '--net',
  'sh',
  '-c',
  'ip link set lo up && exec "$@"',
  'sh',
];

export interface Host {
  address: string;
  /** Goes before a command that is to run on it. */
  prefix: string[];
  /** Its packets vanish without a word, both ways. */
  cut(): void;
  heal(): void;
}

export function whyNoHosts(): string | undefined {
  const probe = [
    ...ISOLATED,
    'sh',
    '-c',
    'ip link add type veth && ip link add type bridge && nsenter -V',
  ];
  if (spawnSync(probe[0], probe.slice(1)).status === 0) return undefined;
  return 'It needs Linux, with unshare, nsenter, ip and leave to make network namespaces.';
}

/** Hosts in network namespaces, on one bridge that leads nowhere else. They end with their holders. */
export class Hosts {
  private readonly holders: Started[] = [];
  private hub = process.pid;
  private joinUser: string[] = [];
  private count = 0;

  /** With `isIsolated`, this process was started with `ISOLATED`, and is on the bridge itself. */
  async start({ isIsolated = false } = {}): Promise<void> {
    if (!isIsolated) {
      this.hub = await this.hold(ISOLATED);
      this.joinUser = ['--user', '--preserve-credentials'];
    }
    // Without an address of its own a bridge takes a port's, and changes it when that is cut.
    this.ip(this.hub, 'link add hub address 02:00:00:00:00:01 type bridge', 'link set hub up');
    this.ip(this.hub, 'address add 192.0.2.254/24 dev hub');
  }

  async add(): Promise<Host> {
    const number = ++this.count;
    const [address, port] = [`192.0.2.${number}`, `port${number}`];
    const pid = await this.hold([...this.enter(this.hub), 'unshare', '--net']);
    this.ip(
      this.hub,
      `link add ${port} type veth peer name eth0 netns ${pid}`,
      `link set ${port} master hub up`,
    );
    this.ip(pid, 'link set lo up', `address add ${address}/24 dev eth0`, 'link set eth0 up');
    return {
      address,
      prefix: this.enter(pid),
      cut: () => this.ip(this.hub, `link set ${port} nomaster`),
      heal: () => this.ip(this.hub, `link set ${port} master hub`),
    };
  }

  async stop(): Promise<void> {
    await Promise.all(this.holders.map((holder) => holder.stop('SIGKILL')));
  }

  private async hold(prefix: string[]): Promise<number> {
    const holder = startProcess(prefix[0], [...prefix.slice(1), 'sleep', 'infinity']);
    this.holders.push(holder);
    await until(() => readlinkSync(`/proc/${holder.child.pid}/exe`).match(/sleep$|coreutils$/));
    return holder.child.pid!;
  }

  private enter(pid: number): string[] {
    return ['nsenter', '--target', `${pid}`, ...this.joinUser, '--net'];
  }

  private ip(pid: number, ...commands: string[]): void {
    const [program, ...args] = [...this.enter(pid), 'ip', '-batch', '-'];
    execFileSync(program, args, { input: `${commands.join('\n')}\n` });
  }
}
