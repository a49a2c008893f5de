// In the gateway's process: signed orders go to the ledger as a route hands them on, without HTTP.
const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { replyTo } = require('../../../dist/gateway/requests/perform');
const { unwrap } = require('../../../dist/protocol/refusals');
const { drive } = require('./drive');
const { assertBooks, openShop, signOrders } = require('./shop');

function ledgerPathCalls(gateway) {
  let shop;
  let signed = [];

  async function place(request) {
    const outcome = await gateway.services.committer.request(request);
    assert.equal((await replyTo(gateway.services, request, unwrap(outcome))).status, 201);
    return true;
  }

  return {
    async openShop() {
      shop = await openShop(gateway.services, readFileSync(gateway.adminTokenFile, 'utf8'));
      return shop;
    },
    async joinShop(opened) {
      shop = opened;
      await gateway.services.catalogue.update();
    },
    // Signing is the customers' work, so it is done before the clock starts.
    signOrders: (orders) => void (signed = signOrders(shop, orders)),
    placeSigned: (pace) => drive(signed.splice(0), pace, place),
    assertBooks: (sold) => assertBooks(gateway.services, shop, sold),
  };
}

module.exports = { ledgerPathCalls };
