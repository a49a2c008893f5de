import { z } from 'zod';
import { typed, wholeNumber } from '../../protocol/scalars';
import { Limit, optional } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { type Program, requireProgram } from './exec';

const EntryFormat = z.enum(['text', 'json', 'ninjs']);
const Seconds = typed(wholeNumber(1, 86_400, ' of seconds'));

export interface DeliveryOptions extends GlobalOptions {
  follow?: boolean;
  limit?: string;
  format?: string;
  exec?: string;
  execArg?: string[];
  execTimeout?: string;
  previews?: string;
}

/** What is to be done with each entry. */
export interface DeliveryPlan {
  follow: boolean;
  limit: number;
  format: z.infer<typeof EntryFormat>;
  /** Whether stderr is read by a program. */
  json: boolean;
  program: Program | undefined;
  previews: string | undefined;
}

export async function planFrom(options: DeliveryOptions): Promise<DeliveryPlan> {
  const { follow = false, json = false, previews } = options;
  const program = await programFrom(options);
  const needsJson = json || program !== undefined;
  const format = optional(EntryFormat, options.format, '--format') ?? (needsJson ? 'json' : 'text');
  if (format === 'text' && needsJson) {
    throw new UsageError('--format text goes with neither --json nor --exec.');
  }
  if (previews === '') throw new UsageError('--previews needs a folder.');
  const limit = optional(Limit, options.limit, '--limit') ?? Infinity;
  return { follow, limit, format, json, program, previews };
}

export async function programFrom(options: DeliveryOptions): Promise<Program | undefined> {
  const { exec: command, execArg: args, execTimeout } = options;
  if (command === undefined) {
    if ((args ?? execTimeout) === undefined) return undefined;
    throw new UsageError('--exec-arg and --exec-timeout need --exec.');
  }
  const seconds = optional(Seconds, execTimeout, '--exec-timeout');
  await requireProgram(command);
  return { command, args: args ?? [], timeoutMs: seconds && seconds * 1000 };
}
