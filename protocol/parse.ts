import type { z } from 'zod';
import { accept, type Outcome, refuse } from './refusals';
import { quoted } from './text';

const ISSUES_SHOWN = 3;

/** Checks a value, and refuses it in words that name the field and the rule. */
export function parse<T>(schema: z.ZodType<T>, value: unknown, subject = 'input'): Outcome<T> {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return accept(result.data);
  const issues = result.error.issues.slice(0, ISSUES_SHOWN);
  const faults = issues.map((issue) => `${nameOf(issue, subject)}${ruleOf(issue)}`);
  // So that a form can show the first beside its field.
  const [first] = issues;
  const data = first?.path.length
    ? { field: nameOf(first, ''), rule: ruleOf(first).replace(/^:? /, '') }
    : undefined;
  return refuse('invalid_input', `${faults.join('; ')}.`, data);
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

function nameOf({ path }: z.core.$ZodIssue, subject: string): string {
  return path.length > 0 ? path.join('.') : subject;
}

/** What follows the field's name in a sentence. */
function ruleOf(issue: z.core.$ZodIssue): string {
  if (issue.code === 'unrecognized_keys') {
    return ` has no field called ${issue.keys.slice(0, ISSUES_SHOWN).map(quoted).join(' or ')}`;
  }
  const isTypeOrChoice = issue.code === 'invalid_type' || issue.code === 'invalid_value';
  if (isTypeOrChoice && issue.input === undefined) return ' is required';
  if (/^(must|needs) /.test(issue.message)) return ` ${issue.message}`;
  if (issue.code === 'invalid_value') return ` must be one of: ${issue.values.join(', ')}`;
  if (issue.code === 'invalid_type') return ` must be of type ${issue.expected}`;
  return `: ${issue.message}`;
}
