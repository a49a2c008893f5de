// The obvious way to sell licences on Fabric, as the benchmark's baseline: a transaction an order,
// two reads across channels, two balances updated. It takes the market's own signed orders, accounts
// and offers, and checks what any market must. It keeps no statements, terms or lists of purchases.
const { accounts, keys } = require('../../dist/chaincode/clients/tables');
const { offers } = require('../../dist/chaincode/photos/tables');
const { signatureHolds } = require('../../dist/protocol/jws');
const { readRequest } = require('../../dist/protocol/request');
const { unwrap } = require('../../dist/protocol/refusals');

async function readFrom(stub, { channel, chaincode }, refs) {
  const wanted = JSON.stringify(refs.map(({ key }) => key));
  const reply = await stub.invokeChaincode(chaincode, ['Read', wanted], channel);
  if (reply.status !== 200) throw new Error(reply.message);
  return JSON.parse(Buffer.from(reply.payload).toString());
}

const balanceOf = async (stub, account) => Number(`${await stub.getState(`balance|${account}`)}`);
const setBalance = (stub, account, coins) =>
  stub.putState(`balance|${account}`, Buffer.from(`${coins}`));

function plainDesign({ network, names }) {
  return {
    async Order(stub, compact) {
      const { account: customer, keyId, input } = unwrap(readRequest(compact, network));
      const { asset, licence, price } = input;
      const refs = [accounts.at(customer), keys.at(customer, keyId)];
      const [account, key] = await readFrom(stub, names.clients, refs);
      if (!key || !signatureHolds(compact, key.publicKey)) throw new Error('Bad signature');
      if (account.status !== 'active' || key.revokedAt !== null) throw new Error('Not allowed');

      const [offer] = await readFrom(stub, names.photos, [offers.at(asset)]);
      if (offer?.status !== 'available') throw new Error('Not on sale');
      if (offer.prices[licence] !== price) throw new Error('Wrong price');
      if (offer.photographer === customer) throw new Error('Own asset');

      const place = `licence|${asset}|${customer}|${licence}`;
      const held = await stub.getState(place);
      if (held.length > 0) return `${held}`;
      const coins = await balanceOf(stub, customer);
      if (coins < price) throw new Error('Too few coins');

      const earned = await balanceOf(stub, offer.photographer);
      const receipt = JSON.stringify({ asset, licence, customer, price, request: compact });
      await setBalance(stub, customer, coins - price);
      await setBalance(stub, offer.photographer, earned + price);
      await stub.putState(place, Buffer.from(receipt));
      return receipt;
    },

    async Fund(stub, namesJson, coins) {
      for (const account of JSON.parse(namesJson)) await setBalance(stub, account, coins);
      return '';
    },

    async Total(stub, namesJson) {
      let total = 0;
      for (const account of JSON.parse(namesJson)) total += await balanceOf(stub, account);
      return `${total}`;
    },

    /** The least that a transaction can do. */
    async Put(stub, key, value) {
      await stub.putState(`bare|${key}`, Buffer.from(value));
      return '';
    },

    Get: async (stub, key) => `${await stub.getState(`bare|${key}`)}`,
  };
}

module.exports = { plainDesign };
