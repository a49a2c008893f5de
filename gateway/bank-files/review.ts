import { referenceHash } from '../../chaincode/admin/rules';
import { referenceIdentity } from '../../protocol/accounting';
import { shortId } from '../../protocol/hashing';
import type { PaymentStatus, ReviewedPayment } from '../../protocol/http/bank-files';
import type { ListedMint } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';
import { coinsFor, type DatedCoin } from '../../protocol/money';
import { paymentCode } from '../../protocol/payment-code';
import { canonical, plural, quoted, tokens } from '../../protocol/text';
import { Currency } from '../../protocol/trade';
import { mayMean } from './amount';
import { type Candidate, EarlierMints, isOfAnotherDay, withoutZeros } from './earlier-mints';
import type { Payment, StatementOfLayout } from './statement';

export interface MarketFacts {
  network: string;
  accounts: string[];
  /** Oldest first. */
  mints: ListedMint[];
  coinHistory: DatedCoin[];
}

const SHOWN_TEXT = 300;
const MARK_LENGTH = 10;

type Objection = [status: PaymentStatus, detail: string];

const describe = ({ id, amount, account, reference }: ListedMint): string =>
  `${id}, ${plural(amount, 'coin')} for ${account} against ${quoted(reference)}`;

/** Says what each payment would mint, or why it needs the admin. It changes nothing. */
export function review(statement: StatementOfLayout, market: MarketFacts): ReviewedPayment[] {
  const reviewer = new Reviewer(statement, market);
  // Every row first claims its own mint, so that no other is suspected of being that one.
  return statement.payments.map((payment) => reviewer.identify(payment)).map((finish) => finish());
}

class Reviewer {
  private readonly accounts: Set<string>;
  private readonly owners: Map<string, string>;
  private readonly earlier: EarlierMints;
  /** The rows that each reference has come in so far. */
  private readonly rowsOf = new Map<string, number[]>();
  private readonly currencies: Set<string>;
  private readonly debits: Set<string>;

  constructor(
    private readonly statement: StatementOfLayout,
    private readonly market: MarketFacts,
  ) {
    this.accounts = new Set(market.accounts);
    this.owners = new Map(market.accounts.map((name) => [paymentCode(market.network, name), name]));
    this.earlier = new EarlierMints(
      market.mints,
      market.coinHistory,
      statement.days,
      statement.layout,
    );
    const debits = statement.debits.flatMap(({ codes, amounts }) =>
      codes.flatMap((code) => amounts.map((amount) => `${code} ${amount}`)),
    );
    this.debits = new Set(debits);
    this.currencies = new Set(statement.payments.flatMap(({ currency }) => currency ?? []));
    this.currencies.delete('COINS');
  }

  identify(payment: Payment): () => ReviewedPayment {
    const { row, day, id, amount, currency } = payment;
    const [account, whose] = this.accountOf(payment);
    const shown = {
      row,
      account: account ?? (this.statement.isList ? canonical(payment.name ?? '') || null : null),
      money: [amount, currency].filter(Boolean).join(' '),
      text: payment.text.slice(0, SHOWN_TEXT),
      mint: null,
      detail: null,
      canAssign: false,
    };
    if (amount === undefined) {
      return () => ({
        ...shown,
        amount: null,
        reference: null,
        status: 'unreadable',
        detail: payment.fault ?? null,
      });
    }

    const [coins, howMuch] = this.coinsOf(payment, amount);
    const isListed = id !== undefined && (this.statement.isList || day === undefined);
    const mark = shortId('payment', ...this.marksOf(payment)).slice(0, MARK_LENGTH);
    const isMoney = currency !== 'COINS';
    const candidate: Candidate = {
      account,
      coins,
      amount,
      isMoney,
      day,
      id,
      mark: id && mark,
      isListed,
    };
    const { reference, mint, objection, isFree } = this.referenceOf(payment, candidate, mark);
    const source = {
      idHash: isListed || !id ? undefined : referenceHash(id),
      layout: this.statement.layout,
    };
    const paid = day && {
      payment: { day, amount, currency: Currency.safeParse(currency).data ?? null, ...source },
    };
    const line = { ...shown, amount: coins ?? null, reference, ...paid };
    if (mint) {
      this.earlier.claim(mint);
      const known = { ...line, account: mint.account, amount: mint.amount, mint: mint.id };
      // The market would mint a reversed one again, but running an old file must not undo that.
      return () =>
        mint.reversal
          ? { ...known, status: 'reversed', canAssign: true }
          : { ...known, status: 'already_minted' };
    }

    return () => {
      const similar = objection ? undefined : this.earlier.resembling(candidate);
      const isReturned = payment.codes.some((code) => this.debits.has(`${code} ${amount}`));
      const doubts = [
        similar && `It may be the payment of ${describe(similar)}.`,
        isReturned && 'The same amount goes out with the same code, so one may undo the other.',
        payment.doubt,
      ];
      const unsure = doubts.map((doubt): Objection | undefined =>
        doubt ? ['unsure', doubt] : undefined,
      );
      const objections = [objection, ...unsure, howMuch, whose].filter((one) => one !== undefined);
      const [[status] = ['to_mint' as const]] = objections;
      const detail = objections.map(([, why]) => why).join(' ') || null;
      return { ...line, status, detail, canAssign: isFree && detail !== null };
    };
  }

  private accountOf({ codes, name }: Payment): [string | undefined, Objection?] {
    const [owner, another] = new Set(codes.flatMap((code) => this.owners.get(code) ?? []));
    if (another !== undefined) {
      return [
        undefined,
        ['unknown_account', `It has the payment codes of both ${owner ?? ''} and ${another}.`],
      ];
    }
    if (owner !== undefined) return [owner];
    const named = canonical(name ?? '');
    const { isList } = this.statement;
    if (this.accounts.has(named)) {
      // Anybody could register a payer's legal name.
      return isList
        ? [named]
        : [named, ['unsure', "It has no payment code, but its payer's name is an account's."]];
    }
    const why = isList
      ? `There is no account ${quoted(name ?? '')}.`
      : codes[0] === undefined
        ? 'It has no payment code.'
        : `${codes[0]} is no account's payment code.`;
    return [undefined, ['unknown_account', why]];
  }

  private coinsOf({ currency, day }: Payment, amount: string): [number | undefined, Objection?] {
    const { coinHistory } = this.market;
    const coin = currency === 'COINS' ? undefined : coinHistory.at(-1);
    if (currency !== undefined && currency !== 'COINS') {
      if (coin && !mayMean(currency, coin.currency)) {
        return [
          undefined,
          ['other_currency', `It is in ${currency}, and the market in ${coin.currency}.`],
        ];
      }
      if (!coin && this.currencies.size > 1) {
        return [
          undefined,
          ['other_currency', "The file has several currencies, and the market's is not set."],
        ];
      }
    }
    const { coins, isExact } = coinsFor(amount, coin);
    if (coins > LIMITS.mint)
      return [undefined, ['fraction', `A mint is at most ${LIMITS.mint} coins.`]];
    if (!isExact) return [coins || undefined, ['fraction', 'It is not a whole number of coins.']];
    if (coin && coinHistory.length > 1 && day !== undefined && day < coin.since.slice(0, 10)) {
      return [coins, ['unsure', "A coin's worth has changed since it was paid."]];
    }
    return [coins];
  }

  /** What tells it from other payments of its day and amount. */
  private marksOf({ id, codes, name, content }: Payment): string[] {
    if (id === undefined) return content.flatMap(tokens).map(withoutZeros);
    return [withoutZeros(id), codes[0] ?? canonical(name ?? '')];
  }

  /**
   * A list's reference is the admin's word for one payment. A statement's may be whatever its payer
   * types each month, so there the day and the amount are part of it.
   */
  private referenceOf(
    { row, day, id = '', amount = '' }: Payment,
    candidate: Candidate,
    mark: string,
  ): {
    reference: string;
    isFree: boolean;
    mint?: ListedMint | undefined;
    objection?: Objection | undefined;
  } {
    const rowsBefore = (reference: string): number[] => {
      const rows = this.rowsOf.get(referenceIdentity(reference)) ?? [];
      this.rowsOf.set(referenceIdentity(reference), [...rows, row]);
      return rows;
    };
    const stem = `${day ?? ''} ${amount} ${mark}`;
    const twins = day === undefined ? [] : rowsBefore(stem);
    const made = twins.length === 0 ? stem : `${stem} #${twins.length + 1}`;
    const own = day === undefined ? undefined : this.earlier.under(made);
    if (own) return { reference: made, isFree: true, mint: own };

    const objected = (status: PaymentStatus, why: string): ReturnType<Reviewer['referenceOf']> =>
      day === undefined
        ? { reference: id, isFree: false, objection: ['conflict', why] }
        : { reference: made, isFree: true, objection: [status, why] };
    if (!candidate.isListed) {
      // A bank lists no payment twice in one export, so two alike with no id are two payments.
      const isDoubtful = twins[0] !== undefined && (id !== '' || this.statement.isJoined);
      return isDoubtful
        ? objected('unsure', `It may be row ${twins[0] ?? 0} again.`)
        : { reference: made, isFree: true };
    }
    const [twin] = rowsBefore(id);
    if (twin !== undefined) return objected('unsure', `Its reference is also in row ${twin}.`);
    const mint = this.earlier.under(id);
    if (!mint) return { reference: id, isFree: true };
    const used = `Its reference already minted ${describe(mint)}.`;
    if (!this.statement.isList)
      return objected('unsure', `${used} With no date, this may be another payment.`);
    if (isOfAnotherDay(mint, day))
      return objected('unsure', `${used} That was paid on another day.`);
    const isSame =
      this.earlier.isOfSameSize(mint, candidate) &&
      (candidate.account ?? mint.account) === mint.account;
    return isSame || mint.reversal
      ? { reference: id, isFree: true, mint }
      : objected('conflict', used);
  }
}
