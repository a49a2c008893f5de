import { join } from 'node:path';
import { formatNames } from '../../network/channel-names';
import type { NetworkStatus, ProcessStatus } from '../../network/fabric';
import { plural } from '../../protocol/text';
import { commandAlias } from '../serve/view';
import { fields, table } from '../terminal/layout';
import type { Line } from '../terminal/output';
import { shellWord } from '../terminal/safe-text';

function size({ processes }: NetworkStatus): string {
  const count = (kind: ProcessStatus['kind']): string =>
    plural(processes.filter((each) => each.kind === kind).length, kind);
  return `${count('orderer')} and ${count('peer')}`;
}

/** The block works as it is when pasted, in any folder. */
export function readyView(status: NetworkStatus, isOpen: boolean): Line[] {
  const dir = shellWord(status.dir);
  const serve = (index: number): string =>
    `hyperpubsub serve --network ${dir} --data ${shellWord(join(status.dir, 'gateways', `${index}`))}`;
  const pasted = [
    ...commandAlias(),
    ...(isOpen ? [] : [`hyperpubsub network init --dir ${dir}`]),
    serve(0),
  ];
  return [
    { text: `The network is ready in ${status.dir}, with ${size(status)}.`, style: 'good' },
    ...(status.tokenFile ? [`The admin's token is in ${status.tokenFile}`] : []),
    '',
    `To ${isOpen ? '' : 'open the market and '}start a gateway on it, paste this:`,
    ...pasted.map((command) => `  ${command}`),
    '',
    'Each further gateway needs its own folder and port, and the same --store if you name one:',
    `  ${serve(1)} --port 8081`,
    '',
    'The network runs in the background until:',
    `  hyperpubsub network down --dir ${dir}`,
  ];
}

const HEADLINES = {
  running: ['is running', 'good'],
  degraded: ['is partly running', 'caution'],
  stopped: ['is stopped', 'caution'],
} as const;

export function statusView(status: NetworkStatus): Line[] {
  const [state, style] = HEADLINES[status.state];
  const start = `hyperpubsub network up --dir ${shellWord(status.dir)}`;
  return [
    { text: `The network in ${status.dir} ${state}.`, style },
    '',
    ...table<ProcessStatus>(
      [
        { head: 'Process', cell: ({ name }) => name },
        { head: 'Id', cell: ({ pid }) => `${pid ?? 'stopped'}`, align: 'right' },
        { head: 'Addresses', cell: ({ addresses }) => addresses.join(' ') },
      ],
      status.processes,
    ),
    '',
    ...fields(
      [
        ['Channels', formatNames(status.names)],
        ['Endorsements', `${status.endorsements}`],
        ['Bulk calls', status.bulk ? 'on' : 'off'],
        ['Profile', status.profileFile],
        ['Admin token', status.tokenFile],
        ['Logs', join(status.dir, 'logs')],
      ],
      Infinity,
    ),
    ...(status.state === 'running' ? [] : ['', 'To start what is stopped:', `  ${start}`]),
  ];
}
