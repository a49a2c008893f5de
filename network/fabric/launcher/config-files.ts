import { stringify } from 'yaml';
import { loopback } from '../network-folder';

/** For a listener that a program insists on and that nothing needs to find. */
export const ANY_LOOPBACK_PORT = loopback(0);

/** Keys are files in the node's MSP folder. */
export const SOFTWARE_KEYS = { Default: 'SW', SW: { Hash: 'SHA2', Security: 256 } };

/** Fabric logs several lines for every call and block, and colours them. */
export const QUIET_LOGS = {
  FABRIC_LOGGING_SPEC: 'warning:nodeCmd,orderer.common.server=info',
  FABRIC_LOGGING_FORMAT: '%{time:2006-01-02 15:04:05.000 MST} %{level:.4s} [%{module}] %{message}',
};

/**
 * A node's heap swings by several blocks. This lets it reuse the pages that it has freed, without a
 * fault for each, unless the system has needed them meanwhile.
 */
export const KEEP_FREED_PAGES = { GODEBUG: 'madvdontneed=0' };

export function toYaml(config: object): string {
  return stringify(config, { aliasDuplicateObjects: false, lineWidth: 0 });
}
