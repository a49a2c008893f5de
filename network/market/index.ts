export { checkChaincodes, METADATA_QUERY } from './check';
export { initMarket, type InitOptions, isInitialised, networkIdOf } from './init';
export { MarketReader } from './reader';
