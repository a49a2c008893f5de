import { files } from '../../chaincode/photos/tables';
import { basisOf } from '../../chaincode/trades/runs';
import type { OpenRole } from '../../protocol/account';
import { mintId } from '../../protocol/accounting';
import type { Asset, Licence } from '../../protocol/asset';
import { type Findings } from '../../protocol/findings';
import { sha256Hex } from '../../protocol/hashing';
import { commitmentTo, signPass } from '../../protocol/scoop';
import { hashTerms, offerOf, termsFor } from '../../protocol/trade';
import { orderFor, publication, respelt, type Signer } from '../conformance/market';
import { type Recorder, signer } from './recorder';

const DAY_MS = 86_400_000;
const [pia, sam, cal, eve] = ['pia', 'sam', 'cal', 'eve'].map((name) => signer(name));
const JUNIOR = signer('cal', 'junior');
const publicKeyOf = ({ key }: Signer) => ({ publicKey: key.publicKey });
const blob = (label: string) => ({ sha256: sha256Hex(label), bytes: 100 });

const picture = sha256Hex('picture');
const SEALED = { salt: sha256Hex('salt'), picture };

/** What is recorded: every action and every step, accepted at least once, and some refusals. */
export async function playScript(market: Recorder): Promise<void> {
  await market.init();
  await accounts(market);
  await subscriptions(market);
  await trade(market);
  await sealedFeed(market);
  await rights(market);
}

async function accounts(market: Recorder): Promise<void> {
  const { admin } = market;
  const register = (by: Signer, role: OpenRole) =>
    market.sign(by, 'account.register', { role, ...publicKeyOf(by), label: 'first', login: false });
  const lou = signer('lou');
  await market.apply(
    'clients',
    ...[pia, sam].map((by) => register(by, 'photographer')),
    ...[cal, eve, lou, signer('cal', 'rival')].map((by) => register(by, 'customer')),
  );
  const [password, login, desk, reset] = ['password', 'login', 'desk', 'reset'].map((label) =>
    signer('lou', label),
  );
  await market.act(lou, 'password.set', publicKeyOf(password));
  const expiresAt = market.fromNow(DAY_MS);
  await market.act(password, 'session.open', { ...publicKeyOf(login), label: 'web', expiresAt });
  const token = { ...publicKeyOf(desk), label: 'desk', expiresAt: null };
  await market.act(login, 'key.add', { ...token, scopes: ['buy'] });
  await market.refuse('scope_missing', desk, 'profile.set', { hash: null });
  await market.refuse('password_required', login, 'bank.set', { hash: sha256Hex('bank') });
  await market.act(lou, 'profile.set', { hash: sha256Hex('profile') });
  await market.act(lou, 'key.revoke', { key: login.key.id });
  await market.refuse('key_revoked', login, 'profile.set', { hash: null });
  for (const suspended of [true, false]) {
    await market.act(admin, 'account.suspend', { account: 'lou', suspended });
  }
  await market.act(lou, 'sessions.end', {});
  await market.act(admin, 'account.reset', { account: 'lou', ...publicKeyOf(reset) });
}

async function subscriptions(market: Recorder): Promise<void> {
  const criteria = { topics: ['sport'], q: null, photographer: null, filter: null };
  await market.act(cal, 'subscription.create', { name: 'desk', ...criteria, cursor: 0 });
  await market.act(cal, 'subscription.change', { name: 'desk', changes: { q: 'goal' } });
  await market.act(cal, 'subscription.ack', { name: 'desk', cursor: 1 });
  const junior = { ...publicKeyOf(JUNIOR), label: 'junior', expiresAt: null, monthlyLimit: 1 };
  await market.act(cal, 'key.add', { ...junior, scopes: ['subscribe', 'buy'] });
  await market.act(JUNIOR, 'subscription.ack', { name: 'desk', cursor: 2 });
  await market.act(cal, 'subscription.delete', { name: 'desk' });
}

async function trade(market: Recorder): Promise<void> {
  const { admin, reader } = market;
  const latest = async (id: string) => (await reader.query('photos', 'Asset', { id }))!;
  const publish = async (by: Signer, label: string) => {
    const input = publication({ sha256: sha256Hex(label), topics: ['sport/judo'] });
    return latest((await market.act(by, 'asset.publish', input)).asset);
  };
  const order = async (asset: Asset, licence: Licence) => {
    const settings = await reader.query('admin', 'Settings', {});
    const termsHash = hashTerms(termsFor(settings, offerOf(asset), licence));
    return orderFor(asset, licence, { termsVersion: settings.termsVersion, termsHash });
  };

  await market.act(admin, 'topic.add', { name: 'sport/judo' });
  await market.act(admin, 'fee.set', { feeBasisPoints: 1000 });
  await market.act(admin, 'terms.set', { editorial: { territory: 'Europe', durationDays: 30 } });
  await market.act(admin, 'coins.mint', { account: 'cal', amount: 500, reference: 'bank 1' });
  await market.act(admin, 'coins.mint', { account: 'eve', amount: 7, reference: 'bank 2' });
  await market.step({ step: 'mints.credit', through: 2 });
  await market.act(admin, 'mint.reverse', { mint: mintId(2), reason: 'Mistyped' });
  await market.step({ step: 'reference.free', mint: 2 });

  await market.step({ step: 'feed.turn', gateway: market.network, waiting: true });
  const [goal, staged] = [await publish(pia, 'goal'), await publish(sam, 'staged')];
  await market.refuse('monthly_limit', JUNIOR, 'order.place', await order(goal, 'editorial'));
  const first = market.sign(cal, 'order.place', await order(goal, 'editorial'));
  const second = respelt(market.sign(cal, 'order.place', await order(goal, 'commercial')), cal);
  await market.apply('trades', first, second);
  await market.apply('trades', first);
  await market.refuse('insufficient_coins', eve, 'order.place', await order(goal, 'editorial'));
  const { inbox } = await reader.query('trades', 'Wallet', { account: 'pia' });
  await market.step({ step: 'inbox.fold', account: 'pia', entries: inbox });

  const changes = { prices: { editorial: 12, commercial: null } };
  await market.act(pia, 'asset.correct', { asset: goal.id, changes, file: null, reason: null });
  await market.step({ step: 'versions.supersede', asset: goal.id, version: 2 });
  const unpriced = await order(await latest(goal.id), 'commercial');
  await market.refuse('licence_not_offered', eve, 'order.place', unpriced);
  const { edit } = await market.act(cal, 'edit.ask', { asset: goal.id, note: null });
  await market.act(pia, 'edit.answer', { edit, grant: true });
  await market.act(cal, 'edit.propose', { edit, caption: 'In Milan', note: null });
  await market.act(pia, 'edit.decide', { edit, proposal: 1, approve: true });
  await market.act(admin, 'fees.payout', { amount: 1 });
  await market.act(pia, 'asset.withdraw', { asset: goal.id, reason: null });

  // A sale that is paid out and then killed leaves a debt, which a later sale pays in part.
  await market.act(cal, 'order.place', await order(staged, 'editorial'));
  const { receipt } = await market.act(cal, 'order.place', await order(staged, 'exclusive'));
  const paid = await market.act(sam, 'payout.request', { amount: 30 });
  await market.act(admin, 'payout.settle', { payout: paid.id, status: 'paid', reference: null });
  await market.act(sam, 'asset.kill', { asset: staged.id, reason: 'Staged' });
  for (let part = 0; part < 2; part++) await market.step({ step: 'kills.refund', through: 1 });
  await market.step({ step: 'kill.recheck', kill: 1, from: null });
  const later = await publish(sam, 'later');
  await market.act(cal, 'order.place', await order(later, 'commercial'));
  await market.step({ step: 'debts.repay', account: 'sam' });
  await market.act(admin, 'debt.pay', { receipt });

  const unwanted = await market.act(pia, 'payout.request', { amount: 5 });
  await market.act(pia, 'payout.cancel', { payout: unwanted.id });
  await market.act(admin, 'coin.set', { currency: 'EUR', value: '0.10' });
  const [payer, payee] = ['operator', 'pia'].map((name) => sha256Hex(name));
  await market.act(admin, 'bank.set', { hash: payer });
  await market.act(pia, 'bank.set', { hash: payee });
  const { id: payout } = await market.act(pia, 'payout.request', { amount: 5 });
  const opening = {
    payouts: [payout],
    basedOn: basisOf({ payer, transfers: [{ payout, payee }] }),
  };
  for (const status of ['failed', 'paid'] as const) {
    const { id: run } = await market.act(admin, 'run.open', opening);
    await market.refuse('payout_locked', pia, 'payout.cancel', { payout });
    await market.act(admin, 'run.settle', { run, status, except: [], reference: null });
  }
  await market.step({ step: 'file.picture', sha256: later.sha256, found: {} });
  await market.step({ step: 'file.mark', sha256: later.sha256, lost: true });
  await market.act(admin, 'asset.takedown', { asset: later.id, reason: 'Stolen' });
  await market.operator.submit('photos', 'Skip', ['{"to":1000}']);
}

async function sealedFeed(market: Recorder): Promise<void> {
  const [sign, box] = ['sign', 'box'].map((label) => signer('pia', label).key.publicKey);
  const keys = { sign, box };
  await market.act(pia, 'sealing.announce', { keys, replaces: null });
  const charter = { name: 'scoops', about: null, keys, signature: 'A'.repeat(86) };
  const { feed } = await market.act(pia, 'sealed.open', { ...charter, mode: 'srv' });
  const entry = {
    header: blob('header'),
    body: blob('body'),
    abstract: null,
    commitment: commitmentTo(SEALED),
  };
  await market.act(pia, 'sealed.append', { feed, sequence: 1, previous: null, ...entry });
  await market.act(cal, 'sealed.write', { feed, sealed: 'a'.repeat(64) });
}

async function rights(market: Recorder): Promise<void> {
  const { admin, reader } = market;
  const reason = 'Stolen';
  const file = (by: Signer, label: string, found: Findings, caption = label) => {
    const input = publication({ sha256: sha256Hex(label), caption });
    return market.apply('photos', { request: market.sign(by, 'asset.publish', input), found });
  };
  await market.act(admin, 'account.verify', { account: 'pia', verified: true });
  await market.act(admin, 'account.invite', {
    account: 'ivy',
    role: 'customer',
    ...publicKeyOf(signer('ivy')),
  });

  await file(sam, 'first', { picture, look: sha256Hex('look') });
  await file(sam, 'captioned', { picture });
  await file(pia, 'hers', { picture });
  const { asset } = (await reader.get(files.at(sha256Hex('first'))))!;
  await file(pia, 'alike', { resembles: { asset, version: 1, cause: 'another_account' } });
  await market.act(admin, 'review.decide', { review: 1, allow: true, reason: null });
  await market.act(pia, 'asset.report', { asset, reason, priority: SEALED });
  await market.act(admin, 'review.decide', { review: 2, allow: false, reason });
  await market.refuse('not_owner', sam, 'asset.relist', { asset });
  await market.act(admin, 'asset.restore', { asset });
  await market.act(sam, 'asset.withdraw', { asset, reason: null });
  await market.act(sam, 'asset.relist', { asset });
  await market.act(admin, 'asset.pull', { asset, reason });
  await market.act(admin, 'assets.retract', { photographer: 'sam', kill: true, reason, after: '' });
  await market.act(admin, 'asset.redact', { asset, reason });
  await market.act(admin, 'asset.release', { asset, account: 'pia' });
  await file(pia, 'hers', { picture });

  const orderKey = signer('pia', 'scoop').key;
  const prices = { editorial: 1, commercial: null, exclusive: null };
  const offer = { ...blob('scoop'), prices, orderKey: orderKey.publicKey };
  const { asset: id } = await market.act(pia, 'scoop.offer', offer);
  const scoop = (await reader.query('photos', 'Asset', { id }))!;
  const settings = await reader.query('admin', 'Settings', {});
  const termsHash = hashTerms(termsFor(settings, offerOf(scoop), 'editorial'));
  const order = orderFor(scoop, 'editorial', { termsVersion: settings.termsVersion, termsHash });
  await market.refuse('members_only', cal, 'order.place', order);
  await market.act(JUNIOR, 'order.place', { ...order, pass: signPass(orderKey, 'cal') });
}
