import { join } from 'node:path';
import {
  Host,
  MAX_LOCAL_WITNESSES,
  MAX_ORDERERS,
  MAX_PEERS,
} from '../../network/fabric/launcher/plan';
import type { NetworkUpOptions } from '../../network/fabric/launcher/up';
import type { MarketAddress, Opening } from '../../network/fabric/market-address';
import { typed, wholeNumber } from '../../protocol/scalars';
import { optional, refuseEmpty } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import { channelNames, type ConnectionFlags, marketAddress, mspIdArgument } from './connection';
import { DEFAULT_NETWORK_DIR } from './connection-flags';

export interface UpFlags {
  dir: string;
  peers?: string;
  orderers?: string;
  endorsements?: string;
  witnesses?: string;
  host?: string;
  channels?: string;
  bulk?: 'on' | 'off';
  init: boolean;
}

export interface InitFlags extends ConnectionFlags {
  dir?: string;
  submitters?: string;
  adminToken?: string;
}

export function upOptions(flags: UpFlags): NetworkUpOptions {
  refuseEmpty(flags);
  const count = (name: 'peers' | 'orderers' | 'endorsements', max: number): number | undefined =>
    optional(typed(wholeNumber(1, max)), flags[name], `--${name}`);
  const peers = count('peers', MAX_PEERS);
  const endorsements = count('endorsements', MAX_PEERS);
  if (peers !== undefined && endorsements !== undefined && endorsements > peers) {
    throw new UsageError(`--endorsements ${endorsements} needs at least as many --peers.`);
  }
  return {
    dir: flags.dir,
    peers,
    orderers: count('orderers', MAX_ORDERERS),
    endorsements,
    witnesses: optional(typed(wholeNumber(0, MAX_LOCAL_WITNESSES)), flags.witnesses, '--witnesses'),
    host: optional(Host, flags.host?.trim().toLowerCase(), '--host'),
    names: channelNames(flags.channels),
    bulk: flags.bulk === undefined ? undefined : flags.bulk === 'on',
    init: flags.init,
  };
}

export function initOptions(flags: InitFlags): MarketAddress & Opening {
  refuseEmpty(flags);
  const dir = flags.dir ?? (flags.connectionProfile ? undefined : DEFAULT_NETWORK_DIR);
  if (flags.dir === undefined && dir !== undefined && (flags.identity ?? flags.mspId)) {
    throw new UsageError('--identity and --msp-id need --connection-profile.');
  }
  return {
    ...marketAddress(flags, dir, '--dir'),
    submitters: submittersArgument(flags.submitters),
    tokenFile: flags.adminToken ?? join(dir ?? '.', 'admin.token'),
  };
}

export function submittersArgument(given: string | undefined): string[] | undefined {
  return given?.split(',').map((id) => mspIdArgument(id.trim(), '--submitters'));
}
