export { checkChaincodes, METADATA_QUERY } from './check';
export { initMarket, type InitOptions } from './init';
export { MarketReader } from './reader';
export { isInitialised, networkIdOf } from './records';
export { upgradeMarket } from './upgrade';
