export { initMarket, type InitOptions, isInitialised, networkIdOf } from './init';
export { MarketReader } from './reader';
