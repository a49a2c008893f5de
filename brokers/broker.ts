import { type Role, ROLES } from '../confidential/blind/charter';
import { type BrokerStatus, openMessage, Order, PATHS } from '../confidential/blind/messages';
import { readJson } from '../confidential/bytes';
import { rethrowAsRefusal } from '../confidential/errors';
import { fingerprintOf } from '../protocol/sealed';
import {
  type Address,
  type Exchange,
  listen,
  type LocalServer,
  nothingHere,
} from '../support/http-server';
import type { Transport } from '../client/confidential/remote';
import { progressIn } from './database';
import { Evaluator } from './evaluator';
import { type Home, openHome } from './home';
import { type Posted, withPosted } from './intake';
import { Matcher } from './matcher';
import { Outbox } from './outbox';
import type { Stage } from './stage';
import { Unshuffler } from './unshuffler';

const FIRST_PORT = 8091;
/** Each follower of a mailbox holds one. */
const MAX_CONNECTIONS = 60_000;

export const usualPort = (role: Role): number => FIRST_PORT + ROLES.indexOf(role);

export interface BrokerOptions extends Address {
  /** The path of the authority's charter, the first time and whenever it has changed. */
  charter?: string | undefined;
  transport?: Transport | undefined;
  log: (text: string) => void;
}

/** By default it listens on loopback, at the port of its address in the charter. */
export async function startBroker(
  folder: string,
  options: BrokerOptions,
): Promise<LocalServer & { role: Role }> {
  const home = await openHome(folder, options.charter);
  const { role, charter } = home;
  const stage = stageIn(home, options);
  const port = options.port ?? (Number(new URL(charter.brokers[role].url).port) || usualPort(role));
  let server: LocalServer;
  try {
    await stage.outbox?.requireLatest();
    // A crash may have come between starting an epoch and forgetting the one before.
    await stage.parts.forgetBefore(progressIn(home.database).epoch);
    server = await listen(
      (exchange) => handle(home, stage, exchange).catch(rethrowAsRefusal),
      { host: options.host, port, maxConnections: MAX_CONNECTIONS },
      (error) => options.log(String(error)),
    );
  } catch (error) {
    home.close();
    throw error;
  }
  stage.outbox?.start();
  return {
    role,
    url: server.url,
    async close() {
      await Promise.all([server.close(), stage.outbox?.stop()]);
      home.close();
    },
  };
}

function stageIn(home: Home, { log, transport }: BrokerOptions): Stage {
  switch (home.role) {
    case 'matcher':
      return new Matcher(home, new Outbox(home, 'unshuffler', log, transport));
    case 'unshuffler':
      return new Unshuffler(home, new Outbox(home, 'evaluator', log, transport));
    case 'evaluator':
      return new Evaluator(home);
  }
}

async function handle(home: Home, stage: Stage, exchange: Exchange): Promise<object | undefined> {
  const route = `${exchange.req.method ?? ''} ${exchange.url.pathname}`;
  if (route === `GET ${PATHS.status}`) return statusOf(home, stage);
  if (route !== `POST ${PATHS.orders}`) return stage.handle(route, exchange);
  await withPosted(exchange.req, (posted) => carryOutOrder(home, stage, posted));
  return {};
}

function statusOf(
  { role, identity, charter, database }: Home,
  { parts, outbox }: Stage,
): BrokerStatus {
  const { epoch, sequence } = progressIn(database);
  return {
    role,
    fingerprint: identity.fingerprint,
    authority: fingerprintOf(charter.authority),
    epoch,
    sequence,
    held: parts.highest(),
    waiting: outbox?.waiting() ?? 0,
    fault: outbox?.fault ?? null,
  };
}

async function carryOutOrder(home: Home, stage: Stage, { message, file }: Posted): Promise<void> {
  const { charter, role, identity } = home;
  const content = await openMessage(charter, { from: 'authority', to: role }, identity, message);
  const order = readJson(Order, content, 'The order');
  if (order.type === 'hold') return stage.parts.hold(order.epoch, order.part, file);
  if (!stage.startEpoch) throw nothingHere();
  return stage.startEpoch(order.epoch);
}
