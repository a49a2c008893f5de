import type { VNode } from 'preact';
import type { Channel } from '../../protocol/channels';
import type { Status } from '../../protocol/http/status';
import type { StoreHealth } from '../../protocol/http/store';
import { useLoad } from '../api/cache';
import { exchange } from '../api/read';
import { AssetLink } from '../ui/asset-link';
import { capitalised, counted, number, zonedTime } from '../ui/format';
import { Loaded } from '../ui/states';
import { Badge, Card, Fact, Figure, type Tone, View } from '../ui/view';
import { StoreCheckCard } from './store-check-card';

const HOLDS: Record<Channel, string> = {
  clients: 'Accounts and keys',
  admin: 'Mints and settings',
  photos: 'Pictures and the feed',
  trades: 'Wallets and licences',
};

const STORE_STATES: Record<StoreHealth['status'], [Tone, string]> = {
  up: ['good', 'Reads and writes'],
  filling: ['warn', 'Getting its copies'],
  'read-only': ['warn', 'Its last write was refused'],
  down: ['bad', 'Cannot be reached'],
};

/** A gateway that is silent for this long is itself the news. */
const PATIENCE_MS = 10_000;

const readStatus = (): Promise<Status> =>
  exchange('/v1/status', { signal: AbortSignal.timeout(PATIENCE_MS) });

export function HealthView(): VNode {
  const load = useLoad('/v1/status', readStatus);
  const refresh = (
    <button type="button" onClick={load.reload}>
      Refresh
    </button>
  );
  const lead = load.data && `As of ${zonedTime(load.data.time)}. It refreshes by itself.`;
  return (
    <View title="Health" lead={lead} actions={refresh}>
      {/* An old "Up" beside an error would say what nobody knows. */}
      <Loaded of={load.error ? { ...load, data: undefined } : load}>
        {(status) => <Report {...status} />}
      </Loaded>
      <StoreCheckCard />
    </View>
  );
}

const figure = (count: number | null): string => (count === null ? 'Unknown' : number(count));

function duration(seconds: number): string {
  const minutes = Math.floor(seconds / 60);
  if (minutes < 2) return counted(seconds, 'second');
  if (minutes < 120) return counted(minutes, 'minute');
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? counted(hours, 'hour') : counted(Math.floor(hours / 24), 'day');
}

function Report(status: Status): VNode {
  const { channels, stores } = status;
  return (
    <>
      <Verdict {...status} />
      {status.lostOriginals && status.lostOriginals.length > 0 && (
        <Card title="Lost originals">
          <p class="muted">
            They do not sell until they are restored, or their photographers upload them again.
          </p>
          {status.lostOriginals.map((id) => (
            <AssetLink key={id} id={id} />
          ))}
        </Card>
      )}
      <dl class="figures">
        <Figure label="Feed entries">{figure(status.feedHead)}</Figure>
        <Figure label="Live readers">{figure(status.liveReaders)}</Figure>
        <Figure label="Mints to credit">{figure(status.uncreditedMints)}</Figure>
        <Figure label="Kills to refund">{figure(status.unrefundedKills)}</Figure>
      </dl>
      <div class="columns admin-level">
        <Card title="Channels">
          <ul class="admin-parts">
            {channels.map(({ name, latencyMs }) => (
              <Part key={name} name={name} note={HOLDS[name]}>
                {latencyMs === null ? (
                  <Badge tone="bad">Down</Badge>
                ) : (
                  <Badge tone="good">{`Up · ${number(latencyMs)} ms`}</Badge>
                )}
              </Part>
            ))}
          </ul>
        </Card>
        <Card title="Stores">
          <ul class="admin-parts">
            {stores.map(({ role, status: state }) => (
              <Part key={role} name={role} note={STORE_STATES[state][1]}>
                <Badge tone={STORE_STATES[state][0]}>{capitalised(state)}</Badge>
              </Part>
            ))}
          </ul>
          {stores.length === 1 && (
            <p class="muted">
              There is no backup store, so a file that is lost or damaged cannot be repaired.
            </p>
          )}
        </Card>
        <Card title="This gateway">
          <dl class="facts">
            <Fact label="Ledger">
              {status.ledger === 'fabric' ? 'Hyperledger Fabric' : 'Embedded'}
            </Fact>
            <Fact label="Market">
              <code>{status.network}</code>
            </Fact>
            <Fact label="Version">{status.version}</Fact>
            <Fact label="Up for">{duration(status.uptimeSeconds)}</Fact>
          </dl>
        </Card>
      </div>
    </>
  );
}

function Verdict({ channels, stores, lostOriginals }: Status): VNode {
  const ailing = [
    ...channels.map(({ name, status }) => ({ part: `${name} channel`, status })),
    ...stores.map(({ role, status }) => ({ part: `${role} store`, status })),
  ].filter(({ status }) => status !== 'up');
  const faults = ailing.map(({ part, status }) => `The ${part} is ${status}.`);
  if (lostOriginals === null) faults.push('Whether an original is lost cannot be told.');
  const hasLoss = Boolean(lostOriginals?.length);
  if (hasLoss) faults.push('An original is lost.');
  const worst = hasLoss || ailing.some(({ status }) => status === 'down') ? 'bad' : 'warn';
  return (
    <p role="status" class={`notice ${faults.length === 0 ? 'good' : worst}`}>
      {faults.join(' ') || 'Every channel and store is up.'}
    </p>
  );
}

function Part({ name, note, children }: { name: string; note: string; children: VNode }): VNode {
  return (
    <li>
      <div>
        {capitalised(name)}
        <small class="admin-note">{note}</small>
      </div>
      {children}
    </li>
  );
}
