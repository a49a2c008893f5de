import type { z } from 'zod';
import { accept, type Outcome, refuse } from './refusals';
import { quoted } from './text';

const ISSUES_SHOWN = 3;

/** Checks a value, and refuses it in words that name the field and the rule. */
export function parse<T>(schema: z.ZodType<T>, value: unknown, subject = 'input'): Outcome<T> {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return accept(result.data);
  const faults = result.error.issues.slice(0, ISSUES_SHOWN).map((issue) => explain(issue, subject));
  return refuse('invalid_input', `${faults.join('; ')}.`);
}

/** As `parse`, for text that should be JSON. */
export function parseJson<T>(schema: z.ZodType<T>, json: string, subject: string): Outcome<T> {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    return refuse('invalid_input', `${subject} is not valid JSON.`);
  }
  return parse(schema, value, subject);
}

function explain(issue: z.core.$ZodIssue, subject: string): string {
  const field = issue.path.length > 0 ? issue.path.join('.') : subject;
  if (issue.code === 'unrecognized_keys') {
    return `${field} has no field called ${issue.keys.slice(0, ISSUES_SHOWN).map(quoted).join(' or ')}`;
  }
  const isTypeOrChoice = issue.code === 'invalid_type' || issue.code === 'invalid_value';
  if (isTypeOrChoice && issue.input === undefined) return `${field} is required`;
  if (/^(must|needs) /.test(issue.message)) return `${field} ${issue.message}`;
  if (issue.code === 'invalid_value') return `${field} must be one of: ${issue.values.join(', ')}`;
  if (issue.code === 'invalid_type') return `${field} must be of type ${issue.expected}`;
  return `${field}: ${issue.message}`;
}
