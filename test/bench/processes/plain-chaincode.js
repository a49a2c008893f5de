// The plain design's chaincode as a service, on the shim's own server, tuned as the market's is.
require('../../../dist/network/fabric/chaincode/quiet-shim').quietShim();
const { readFileSync } = require('node:fs');
const { Shim } = require('fabric-shim');
const { plainDesign } = require('../../plain-design/chaincode');
const { answerCalls } = require('./answer');

async function start({ packageId, address, tls, market }) {
  const transactions = plainDesign(market);
  const chaincode = {
    Init: () => Shim.success(),
    async Invoke(stub) {
      const { fcn, params } = stub.getFunctionAndParameters();
      try {
        return Shim.success(Buffer.from(await transactions[fcn](stub, ...params)));
      } catch (error) {
        return Shim.error(error.message);
      }
    },
  };
  const [key, cert, clientCACerts] = [tls.tlsKey, tls.tlsCert, tls.tlsCa].map((file) =>
    readFileSync(file),
  );
  const tlsProps = { key, cert, clientCACerts };
  await Shim.server(chaincode, { ccid: packageId, address, tlsProps }).start();
}

answerCalls({ start });
