import { LRUCache } from 'lru-cache';
import { authorise } from '../../chaincode/runtime/authorise';
import { repeat } from '../../chaincode/runtime/run-request';
import { pipelineTables } from '../../chaincode/runtime/tables';
import { type Action, ACTIONS, type Results } from '../../protocol/actions';
import { READS_FROM } from '../../protocol/channels';
import type { Outcome } from '../../protocol/refusals';
import { isAction, type SignedRequest } from '../../protocol/request';
import type { Services } from '../services';
import { KeyedMutex } from '../../support/keyed-mutex';
import { type Allowance, Allowances } from './allowances';
import { allowanceFor, allowanceOf, rowWritten } from './charges';
import { withRequest } from './tracking-outcome';

type Needs = Pick<Services, 'committer' | 'reader' | 'recentSigners' | 'rateLimits' | 'background'>;

const sizeOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value ?? null));

/**
 * What every signed request passes on its way to the ledger. A request stays in its block whatever
 * the chaincode answers, so only here can the ledger's growth be bounded: a repeat is answered from
 * its record, and whatever is not paid for draws on the account's allowances.
 */
class MeteredCommitter {
  private readonly allowances = new Allowances();
  private readonly copies = new KeyedMutex();
  private readonly accountsAtLimit = new KeyedMutex();
  /** The answer to a revocation does not say whether it changed anything. */
  private readonly revoked = new LRUCache<string, true>({ max: 100_000 });

  constructor(private readonly services: Needs) {}

  /** @throws RefusalError `rate_limited`, only for a request that has no outcome. */
  async request<A extends Action>(request: SignedRequest<A>): Promise<Outcome<Results[A]>> {
    // A copy waits for the one in flight, and then finds its record.
    const name = `${ACTIONS[request.action].channel} ${request.account} ${request.id}`;
    return (await this.copies.run(name, () => this.answer(request))) as Outcome<Results[A]>;
  }

  private async answer(request: SignedRequest): Promise<Outcome<unknown>> {
    const [earlier, holder] = await Promise.all([this.recorded(request), this.holderOf(request)]);
    if (earlier) return earlier;
    if (holder === undefined) return this.services.committer.request(request);
    const mayDrawOn: Allowance[] = ['other', allowanceOf(request.action)];
    if (!mayDrawOn.some((allowance) => this.allowances.isSpent(holder, allowance))) {
      return this.commit(request, holder);
    }
    // The first check refuses quickly. The second runs under the account's lock, or a thousand
    // orders could each pass it on the strength of the same coin.
    return (
      (await this.vet(request, holder)) ??
      this.accountsAtLimit.run(
        holder,
        async () => (await this.vet(request, holder)) ?? this.commit(request, holder),
      )
    );
  }

  /** What the chaincode would answer to a request whose id has been used. */
  private async recorded(request: SignedRequest): Promise<Outcome<unknown> | undefined> {
    const { reader } = this.services;
    const { action, account, id, keyId: key } = request;
    const { channel } = ACTIONS[action];
    const { outcomes, denials } = pipelineTables[channel];
    // By key first, so that new requests share one call to the peer.
    const rows = await reader.read([outcomes.at(account, id), denials.at(account, id, key)]);
    const first = rows.some(Boolean) && (await reader.outcome(channel, { account, id, key }));
    // Anybody can sign a registration for any name, so it has a claim only on its own key's record.
    if (!first || (action === 'account.register' && first.key !== key)) return undefined;
    return repeat(request, first);
  }

  /** Whose allowances pay. Keys that no longer work share their own, apart from the account's. */
  private async holderOf({ action, account, keyId }: SignedRequest): Promise<string | undefined> {
    const { recentSigners, rateLimits } = this.services;
    if (!rateLimits.isOn || action === 'account.register') return undefined;
    const signer = await recentSigners.find(account, keyId);
    const needs = signer?.key.login ? 'login' : undefined;
    const now = new Date().toISOString();
    const works = signer && !authorise(signer.account, signer.key, { needs }, now);
    return works ? account : `${account} ended`;
  }

  /** Gives the recorded outcome if there is one, or else throws unless the request may be sent. */
  private async vet(request: SignedRequest, holder: string): Promise<Outcome<unknown> | undefined> {
    const { reader, committer } = this.services;
    const { channel } = ACTIONS[request.action];
    await Promise.all([channel, ...READS_FROM[channel]].map((read) => reader.catchUp(read)));
    const expected = await committer.simulate(request);
    // Second, so that it finds whatever the simulation found.
    const earlier = await this.recorded(request);
    if (earlier) return earlier;
    const allowance = typeof expected === 'string' ? 'other' : this.drawsOn(request, expected);
    if (allowance) this.allowances.require(holder, allowance);
    return undefined;
  }

  private async commit(request: SignedRequest, holder: string): Promise<Outcome<unknown>> {
    const { reader, committer, background } = this.services;
    const { length } = request.compact;
    // Held as if for a refusal, so that requests in flight count against each other.
    this.allowances.spend(holder, 'other', length);
    const outcome = await committer
      .request(request)
      .finally(() => this.allowances.spend(holder, 'other', -length));

    const allowance = this.drawsOn(request, outcome);
    const revocation = revocationBy(request, outcome);
    if (revocation) this.revoked.set(revocation, true);
    if (!allowance) return outcome;
    this.allowances.spend(holder, allowance, length + sizeOf(outcome));
    const row = rowWritten(request, outcome);
    if (row) {
      background.once('measuring a write', async () => {
        this.allowances.spend(holder, allowance, sizeOf(await reader.get(row)));
      });
    }
    return outcome;
  }

  /** Revoking a key is free once, so a thief cannot use up the means of shutting him out. */
  private drawsOn(request: SignedRequest, outcome: Outcome<unknown>): Allowance | undefined {
    const revocation = revocationBy(request, outcome);
    return revocation && !this.revoked.has(revocation) ? undefined : allowanceFor(request, outcome);
  }
}

/** The services as every door of a gateway has them. */
export function metered(services: Services): Services {
  const meter = new MeteredCommitter(services);
  const committer = withRequest(services.committer, (request) => meter.request(request));
  return { ...services, committer };
}

function revocationBy(request: SignedRequest, outcome: Outcome<unknown>): string | undefined {
  if (!outcome.ok || !isAction(request, 'key.revoke')) return undefined;
  return `${request.account} ${request.input.key}`;
}
