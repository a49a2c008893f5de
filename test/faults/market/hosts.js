// Three of the operator's machines, each with a peer and an orderer, and two witnesses. Each has a
// host of its own. The run itself, with its gateways and stores, is on a sixth.
const { stoppingAfter } = require('../../support/cleanup');
const { Hosts } = require('../../support/hosts');
const { Machine } = require('../../support/machine');
const { leaderAmong, loggingRaft } = require('./network');

async function build(hosts, machines, folder) {
  await hosts.start({ isIsolated: true });
  const env = loggingRaft(folder);
  for (const name of ['founder', 'second', 'third', 'union', 'desk']) {
    machines.push(new Machine(folder, name, await hosts.add(), env));
  }
  const [founder, second, third, union, desk] = machines;
  await founder.run('up', '--peers', '1', '--orderers', '1', '--host', founder.address);
  for (const machine of [second, third]) await machine.join(founder, 'operator');
  await union.join(founder, 'witness');
  await desk.join(founder, 'witness', [union]);
  for (const machine of [founder, second, third]) await machine.run('up');

  const processesOn = (some, name) =>
    some.map((machine) => ({
      ...machine.process(name),
      name: machine.name,
      host: machine.host,
      catchUp: () => machine.run('up'),
    }));
  return {
    dir: founder.dir,
    witnesses: () => processesOn([union, desk], 'peer0-chaincode'),
    leaderOf: (channel) => leaderAmong(processesOn([founder, second, third], 'orderer0'), channel),
  };
}

function withHosts(folder, work) {
  const [hosts, machines] = [new Hosts(), []];
  return stoppingAfter(
    () => Promise.all(machines.map((machine) => machine.down())).finally(() => hosts.stop()),
    () => build(hosts, machines, folder).then(work),
  );
}

module.exports = { withHosts };
