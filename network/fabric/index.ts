export { chaincodeHash } from './chaincode/code-hash';
export { packageChaincode } from './chaincode/package';
export type { ChaincodeConnection, ChaincodePackage } from './chaincode/package';
export { connectFabric, connectNetwork, FABRIC_SDKS, networkConnection } from './connector/connect';
export type { ConnectionChoices, FabricConnection, FabricSdk } from './connector/connect';
export type { FabricIdentity } from './connector/identity';
export { MARKET_MSP_ID, type NetworkRole } from './network-folder';
