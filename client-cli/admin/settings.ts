import { Licence } from '../../protocol/asset';
import { TypedCoin } from '../../protocol/http/inputs';
import { isSameAmount, worth } from '../../protocol/money';
import { typed } from '../../protocol/scalars';
import { quoted } from '../../protocol/text';
import { TypedTopic } from '../../protocol/topic';
import { BASIS_POINTS, type Settings, Terms } from '../../protocol/trade';
import { argument, optional } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { openSession, sendOnce, sendSetting } from '../shared/session';
import { fields } from '../terminal/layout';
import { type Line, printResult } from '../terminal/output';
import { requireConsent } from '../terminal/prompt';
import { coins, duration, money, percent } from '../terminal/units';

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

/** `2.5%` and `250` are the same fee. */
export function feeArgument(given: string): number {
  const [, whole, fraction = ''] = /^(\d+)(?:\.(\d\d?))? ?%$/.exec(given) ?? [];
  const digits = whole === undefined ? given : whole + fraction.padEnd(2, '0');
  if (/^\d+$/.test(digits) && Number(digits) <= BASIS_POINTS) return Number(digits);
  throw new UsageError(
    `The fee ${quoted(given)} must be from 0% to 100% with at most two decimals, or whole basis points from 0 to ${BASIS_POINTS}.`,
  );
}

export async function fee(options: GlobalOptions, given?: string): Promise<void> {
  const wanted = given === undefined ? undefined : feeArgument(given);
  const session = await openSession(options);
  const { client } = session;
  const settings = await (wanted === undefined
    ? client.settings()
    : sendSetting(session, ['admin fee', wanted], (request) => client.setFee(wanted, request)));
  const points = settings.feeBasisPoints;
  const text = `The platform keeps ${percent(points)} of each sale (${points} basis points).`;
  printResult(options, settings, text);
}

export async function addTopic(options: GlobalOptions, given: string): Promise<void> {
  const topic = argument(TypedTopic, given, 'NAME');
  const session = await openSession(options);
  const { created, name } = await sendOnce(session, ['admin topic add', topic], (request) =>
    session.client.addTopic(topic, request),
  );
  const text = created ? `Added the topic ${name}.` : `The topic ${name} already exists.`;
  printResult(options, { name }, text);
}

export async function currency(
  options: GlobalOptions & { yes?: boolean },
  code?: string,
  value?: string,
): Promise<void> {
  const wanted =
    code === undefined ? undefined : argument(TypedCoin, { currency: code, value }, 'The coin');
  const session = await openSession(options);
  const { client } = session;
  let settings = await client.settings();
  if (wanted) {
    const { currency: present = wanted.currency, value: each = '1' } = settings.coin ?? {};
    const isRevalued = present !== wanted.currency || !isSameAmount(each, wanted.value);
    const report = isRevalued ? await client.admin.report() : undefined;
    if (report && report.outstanding.coins > 0) {
      const held = report.outstanding.coins - report.onHold.coins;
      const question = `Make the ${coins(held)} in wallets worth ${money(worth(held, wanted))}? Pending payouts stay ${money(...report.onHold.money)}.`;
      await requireConsent(
        options,
        question,
        `That would revalue ${coins(held)}, so nothing was changed.`,
      );
    }
    settings = await sendSetting(session, ['admin currency', wanted], (once) =>
      client.admin.setCoin(wanted, once),
    );
  }
  const text = settings.coin
    ? `A coin is worth ${money(worth(1, settings.coin))}.`
    : 'No currency is set, and a coin is one unit of money.';
  printResult(options, settings, text);
}
