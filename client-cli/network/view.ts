import { join } from 'node:path';
import { formatNames } from '../../network/channel-names';
import type { NetworkStatus, ProcessStatus } from '../../network/fabric';
import type { PartyStatus, Survey } from '../../network/fabric/parties/survey';
import { CHANNELS } from '../../protocol/channels';
import { plural } from '../../protocol/text';
import { commandAlias } from '../serve/view';
import { type Column, fields, table } from '../terminal/layout';
import type { Line } from '../terminal/output';
import { shellWord } from '../terminal/safe-text';

function size({ processes }: NetworkStatus): string {
  const peers = processes.filter(({ kind }) => kind === 'peer');
  const witnesses = peers.filter(({ name }) => name.includes('/')).length;
  const orderers = processes.filter(({ kind }) => kind === 'orderer').length;
  const nodes = `${plural(orderers, 'orderer')} and ${plural(peers.length - witnesses, 'peer')}`;
  if (witnesses === 0) return nodes;
  return `${nodes}, and ${witnesses} ${witnesses === 1 ? 'witness' : 'witnesses'}`;
}

export function cautionLines(cautions: string[]): Line[] {
  return cautions.flatMap((text) => ['', { text, style: 'caution' }]);
}

/** The block works as it is when pasted, in any folder. */
export function readyView(
  status: NetworkStatus,
  { isOpen, inForeground }: { isOpen: boolean; inForeground?: boolean | undefined },
): Line[] {
  const dir = shellWord(status.dir);
  const ending = inForeground
    ? ['Ctrl-C stops it.']
    : ['The network runs in the background until:', `  hyperpubsub network down --dir ${dir}`];
  if (status.party) {
    const { name, role } = status.party;
    const addresses = status.processes
      .filter(({ kind }) => kind === 'peer' || kind === 'orderer')
      .map(({ addresses: [first] }) => first);
    const text = `The ${role === 'operator' ? 'machine' : role} ${name} has caught up with the market, and listens on ${addresses.join(', ')}.`;
    return [{ text, style: 'good' }, ...ending];
  }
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
    ...(isOpen
      ? []
      : ['To move an embedded market here, run `hyperpubsub migrate` in place of `network init`.']),
    '',
    `To ${isOpen ? '' : 'open a new market and '}start a gateway on it, paste this:`,
    ...pasted.map((command) => `  ${command}`),
    '',
    'Each further gateway needs its own folder and port, and the same --store if you name one:',
    `  ${serve(1)} --port 8081`,
    '',
    ...ending,
  ];
}

const HEADLINES = {
  running: ['is running', 'good'],
  degraded: ['is partly running', 'caution'],
  stopped: ['is stopped', 'caution'],
} as const;

export function statusView(status: NetworkStatus & Survey): Line[] {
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
    ...partyLines(status),
    '',
    ...fields(
      [
        [
          'Certificates',
          status.certificatesExpireAt && `expire on ${day(status.certificatesExpireAt)}`,
        ],
        ['Channels', formatNames(status.names)],
        ['Endorsements', `${status.endorsements}`],
        ['Bulk calls', status.bulk ? 'on' : 'off'],
        ['Profile', status.profileFile],
        ['Admin token', status.tokenFile],
        ['Logs', join(status.dir, 'logs')],
      ],
      Infinity,
    ),
    ...cautionLines([...upgradeNotes(status), ...status.cautions]),
    ...(status.state === 'running' ? [] : ['', 'To start what is stopped:', `  ${start}`]),
  ];
}

const day = (instant: string): string => instant.slice(0, 10);

function partyLines({ parties }: Survey): Line[] {
  type Row = PartyStatus & PartyStatus['peers'][number];
  const rows = parties.flatMap((party) => party.peers.map((peer): Row => ({ ...party, ...peer })));
  if (rows.length === 0) return [];
  const heights = CHANNELS.map((head): Column<Row> => ({
    head,
    cell: (row) => `${row.heights[head] === undefined ? '' : (row.heights[head] ?? 'no answer')}`,
    align: 'right',
  }));
  const columns: Column<Row>[] = [
    { head: 'Party', cell: ({ name }) => name },
    { head: 'Role', cell: ({ role }) => (role === 'joining' ? 'not yet a witness' : role) },
    { head: 'Peer', cell: ({ address }) => address },
    ...heights,
    { head: 'Root expires', cell: ({ expiresAt }) => day(expiresAt) },
  ];
  return ['', ...table(columns, rows)];
}

function upgradeNotes({ upgrade, party }: NetworkStatus & Survey): string[] {
  if (!upgrade) return [];
  const { isThisVersion, approvedBy } = upgrade;
  if (!isThisVersion)
    return ['An upgrade is waiting, with other rules than this version of HyperPubSub has.'];
  const isDue = party?.role === 'witness' && !approvedBy.includes(party.name);
  const advice = isDue ? ' `hyperpubsub network approve` adds your approval.' : '';
  return [`An upgrade to this version is waiting. Approved by: ${approvedBy.join(', ')}.${advice}`];
}
