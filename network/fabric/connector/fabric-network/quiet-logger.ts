// The SDK logs every failed connection to stdout unless it finds a logger here when it loads.
// Each of those failures also reaches the caller as an error.
const ignore = (): void => undefined;

(globalThis as { hfc?: object }).hfc ??= {
  logger: { debug: ignore, info: ignore, warn: ignore, error: ignore },
};

export {};
