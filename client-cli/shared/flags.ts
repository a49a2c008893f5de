import { type Command, Option } from 'commander';

export interface GlobalOptions {
  gateway?: string;
  profile?: string;
  tokenFile?: string;
  timeout?: string;
  gatewayCa?: string;
  clientCert?: string;
  clientKey?: string;
  json?: boolean;
}

/** Takes all options, global ones included, and then the command's arguments. */
type Handler = (options: never, ...args: never[]) => Promise<void> | void;

/** Loads a handler only when its command runs, which keeps `--help` quick. */
export function lazily(load: () => Promise<Handler>): (this: Command) => Promise<void> {
  return async function () {
    const handler = await load();
    await handler(this.optsWithGlobals<never>(), ...(this.processedArgs as never[]));
  };
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export const TOPIC = ['--topic <topics>', 'repeated or comma-separated', repeated] as const;

/** An operator's flag: `--rate-limit` is also HYPERPUBSUB_RATE_LIMIT. */
export function setting(flags: string, description: string, fallback?: string): Option {
  const option = new Option(flags, description).default(fallback);
  return option.env(`HYPERPUBSUB_${option.name().toUpperCase().replaceAll('-', '_')}`);
}
