import type * as ContractApi from 'fabric-contract-api';

/**
 * Loads `fabric-contract-api` without what it does to its host. Its loggers print every decorator
 * to stdout, at a level fixed on loading, and its handlers let a process run on after a crash.
 */
function loadQuietly(): typeof ContractApi {
  const chosenLevel = process.env.CORE_CHAINCODE_LOGGING_LEVEL;
  const onException = process.listeners('uncaughtException');
  const onRejection = process.listeners('unhandledRejection');

  process.env.CORE_CHAINCODE_LOGGING_LEVEL = chosenLevel ?? 'CRITICAL';
  try {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- an import would be hoisted
    return require('fabric-contract-api') as typeof ContractApi;
  } finally {
    if (chosenLevel === undefined) delete process.env.CORE_CHAINCODE_LOGGING_LEVEL;
    for (const listener of process.listeners('uncaughtException')) {
      if (!onException.includes(listener)) process.off('uncaughtException', listener);
    }
    for (const listener of process.listeners('unhandledRejection')) {
      if (!onRejection.includes(listener)) process.off('unhandledRejection', listener);
    }
  }
}

export const { Context, Contract, Info, Returns, Transaction } = loadQuietly();
export type Context = ContractApi.Context;
export type Contract = ContractApi.Contract;
