// Brings a market to rest, so that what is read from it afterwards is final.
const { Client } = require('../../dist/client');
const { storesAreLevel } = require('./inject/inject');
const { eventually } = require('./waiting');
const { summaryOf } = require('./workload/reader');

/** Relays that never finish are for the checker to name. */
async function settle(market, workload) {
  await workload.stopWriting();
  const [{ directUrl }] = market.gateways;
  const headers = { authorization: `Bearer ${market.adminToken}` };
  await eventually(async () => {
    const status = await (await fetch(`${directUrl}/v1/status`, { headers })).json();
    return status.uncreditedMints === 0 && status.unrefundedKills === 0;
  });
  await storesAreLevel(market);

  const feed = [];
  const admin = new Client({ gateways: [directUrl], token: market.adminToken });
  for await (const entry of admin.feed()) feed.push(summaryOf(entry));
  await workload.letReadersReach(feed);
  await workload.stop();
  // With SIGKILL, so that the evidence too is only what had reached the disk.
  await Promise.all(market.gateways.map((gateway) => gateway.retire()));
}

module.exports = { settle };
