import { Licence } from '../../protocol/asset';
import { typed } from '../../protocol/scalars';
import { type Settings, Terms } from '../../protocol/trade';
import { optional } from '../arguments';
import type { GlobalOptions } from '../definitions/shared';
import { UsageError } from '../exit';
import { openSession, sendSetting } from '../session';
import { fields } from '../terminal/layout';
import { type Line, printResult } from '../terminal/output';
import { duration } from '../views/units';

interface TermsOptions extends GlobalOptions {
  use?: string;
  territory?: string;
  days?: string;
}

function daysArgument(given: string | undefined): number | null | undefined {
  if (given?.trim().toLowerCase() === 'unlimited') return null;
  return optional(typed(Terms.shape.durationDays.unwrap()), given, '--days');
}

export async function terms(options: TermsOptions, given?: string): Promise<void> {
  const licence = optional(Licence, given?.trim().toLowerCase(), 'LICENCE');
  const grant = {
    use: optional(Terms.shape.use, options.use?.trim(), '--use'),
    territory: optional(Terms.shape.territory, options.territory?.trim(), '--territory'),
    durationDays: daysArgument(options.days),
  };
  const changing = Object.values(grant).some((value) => value !== undefined);
  if (changing && licence === undefined) {
    throw new UsageError(`Name the licence to change: ${Licence.options.join(', ')}.`);
  }
  const changes = changing && licence ? { [licence]: grant } : undefined;

  const session = await openSession(options);
  const { client } = session;
  const settings = await (changes
    ? sendSetting(session, ['admin terms', changes], (request) =>
        client.admin.setTerms(changes, request),
      )
    : client.settings());
  printResult(options, settings, ...termsDetails(settings, licence ? [licence] : Licence.options));
}

function termsDetails({ terms, termsVersion }: Settings, licences: Licence[]): Line[] {
  const details = licences.flatMap((licence) => [
    '',
    ...fields([
      ['Licence', licence, 'strong'],
      ['Use', terms[licence].use],
      ['Territory', terms[licence].territory],
      ['Duration', duration(terms[licence].durationDays)],
    ]),
  ]);
  return [`New orders get version ${termsVersion} of the terms.`, ...details];
}
