// A user's program, written from the docs of version 0.1.0. It runs on that version's library.
const { readFileSync, writeFileSync } = require('node:fs');

const [library, part, gateway, tokenFile] = process.argv.slice(2);
const { Client, createToken } = require(library);

const client = (token) => new Client({ gateways: [gateway], token });
const admin = client(readFileSync(tokenFile, 'utf8').trim());

async function all(list) {
  const items = [];
  for await (const item of list) items.push(item);
  return items;
}

async function publish(photographer, name) {
  writeFileSync(`${name}.txt`, `The story of ${name}`);
  const listing = { kind: 'file', topics: ['sport'], editorial: 50 };
  return (await photographer.publish(`${name}.txt`, listing)).asset;
}

async function buy(customer, asset, requestId) {
  return (await customer.buy(await customer.offers(asset.id), 'editorial', { requestId })).receipt;
}

async function before() {
  const tokens = { pia: createToken('pia'), cal: createToken('cal') };
  const [pia, cal] = [client(tokens.pia), client(tokens.cal)];
  await pia.register({ role: 'photographer' });
  await cal.register({ role: 'customer', password: 'a long secret' });
  await admin.setFee(1000);
  await admin.mint({ account: 'cal', amount: 500, reference: 'BANK-1' });
  await cal.subscriptions.create('desk', { topics: ['sport'] });

  const [goal, staged] = [await publish(pia, 'goal'), await publish(pia, 'staged')];
  const receipt = await buy(cal, goal, 'goal');
  await buy(cal, staged, 'staged');
  await pia.kill(staged.id, 'Staged');
  await pia.correct(goal.id, { caption: 'In Milan', reason: 'Wrong city' });
  const payout = await pia.payouts.request(10);
  while ((await cal.wallet()).balance !== 450) await new Promise((go) => setTimeout(go, 50));
  writeFileSync('saved.json', JSON.stringify({ tokens, receipt, payout }));
  writeFileSync('receipt.json', JSON.stringify(receipt));
  return { asset: goal.id };
}

async function after() {
  const { tokens, receipt, payout } = JSON.parse(readFileSync('saved.json', 'utf8'));
  const [pia, cal] = [client(tokens.pia), client(tokens.cal)];
  const { genuine, stands } = await cal.verifyReceipt(receipt);
  const fresh = await publish(pia, 'fresh');
  await admin.mint({ account: 'cal', amount: 500, reference: 'BANK-1' });
  const bought = await buy(cal, fresh, 'fresh');
  await cal.download(fresh, 'bought.txt');
  return {
    savedReceipt: { genuine, stands },
    newReceipt: (await cal.verifyReceipt(bought)).genuine,
    file: readFileSync('bought.txt', 'utf8'),
    payout: (await admin.admin.pay(payout.id)).status,
    balances: [(await cal.wallet()).balance, (await pia.wallet()).balance],
    statement: (await all(cal.statement())).map(({ type }) => type),
    feed: (await all(cal.subscriptions.read('desk'))).map(({ type }) => type),
  };
}

/** Leaves what format 1 recorded too little of: a chain of keys, a used reset token and a debt. */
async function legacy() {
  const names = {
    max: 'max',
    child: 'max',
    grandchild: 'max',
    eva: 'eva',
    reset: 'eva',
    own: 'eva',
  };
  const tokens = Object.fromEntries(Object.entries(names).map(([k, v]) => [k, createToken(v)]));
  const grant = (by, label) =>
    client(tokens[by]).addKey({ token: tokens[label], label, scopes: ['all'] });
  const max = client(tokens.max);
  await max.register({ role: 'photographer', label: 'first' });
  await grant('max', 'child');
  await grant('child', 'grandchild');
  await client(tokens.eva).register({ role: 'customer' });
  await admin.admin.reset(tokens.reset);
  await grant('reset', 'own');

  await admin.mint({ account: 'eva', amount: 50, reference: 'BANK-2' });
  const asset = await publish(max, 'faked');
  await buy(client(tokens.own), asset, 'faked');
  await admin.admin.pay((await max.payouts.request(30)).id);
  await max.kill(asset.id, 'Faked');
  return tokens;
}

({ before, after, legacy })[part]().then((result) => console.log(JSON.stringify(result)));
