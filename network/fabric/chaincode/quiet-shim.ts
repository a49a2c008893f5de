import shimLogs from 'fabric-shim/lib/logger';

/**
 * Call it before the shim is loaded. By default the shim logs every transaction, and it formats
 * each such line before it drops it, which takes a seventh of a small call's time.
 */
export function quietShim(): void {
  process.env.CORE_CHAINCODE_LOGGING_LEVEL ??= 'WARNING';
  const { getLogger } = shimLogs;
  shimLogs.getLogger = (name) => {
    const logger = getLogger(name);
    if (!logger.isDebugEnabled()) logger.debug = () => undefined;
    if (!logger.isInfoEnabled()) logger.info = () => undefined;
    return logger;
  };
}
