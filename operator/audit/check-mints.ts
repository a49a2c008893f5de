import { mints, mintTotals, NO_MINTS } from '../../chaincode/admin/tables';
import { accounts } from '../../chaincode/clients/tables';
import { lastPart } from '../../chaincode/runtime/table';
import { creditedMints, reversals } from '../../chaincode/trades/tables';
import { FIRST_ADMIN } from '../../protocol/account';
import { mintId, referenceIdentity } from '../../protocol/accounting';
import { Mint } from '../../protocol/trade';
import type { Books } from './books';
import { fail, failIfDifferent } from './finding';
import type { Replayed } from './replayed';
import type { Coins } from './report';
import { checkForm, checkKey, counter, named } from './stored';
import { Tally } from './tally';

type Minted = Pick<Coins, 'credited' | 'reversed' | 'uncredited'> & { count: number };

export async function checkMints(replayed: Replayed, books: Books): Promise<Minted> {
  const through = counter('mint', replayed, creditedMints.at());
  const standing = new Tally(replayed.scratch, 'references');
  const sums = { count: 0, credited: 0, reversed: 0, uncredited: 0 };

  await replayed.each('mint', mints, (mint, key) => {
    checkForm('mint', Mint, mint);
    const number = ++sums.count;
    const due = { ...mint, id: mintId(number), number, mintedBy: FIRST_ADMIN };
    failIfDifferent('mint', 'A mint is out of turn, or not by the admin.', due, mint);
    checkKey('mint', mints.at(number), key);
    const { id, account, amount, reference } = mint;
    named('mint', replayed, accounts.at(account));

    sums[number > through ? 'uncredited' : 'credited'] += amount;
    if (number > through) return;
    const isReversed = replayed.get(reversals.at(number)) !== undefined;
    books.post(account, id, isReversed ? 0 : amount);
    if (isReversed) sums.reversed += amount;
    else if (!standing.isFirst(referenceIdentity(reference))) {
      fail('mint', 'A bank reference stands credited twice.', { account, found: reference });
    }
  });

  if (through > sums.count) {
    const place = replayed.placeOf(creditedMints.at());
    const problem = 'More mints have been credited than were made.';
    fail('mint', problem, { ...place, expected: sums.count, found: through });
  }
  failIfDifferent(
    'mint',
    'The mints do not add up to their total.',
    { count: sums.count, coins: sums.credited + sums.uncredited },
    replayed.get(mintTotals.at()) ?? NO_MINTS,
    replayed.placeOf(mintTotals.at()),
  );

  await replayed.each('mint', reversals, (reversal, key) => {
    const { id, number, account, amount } = named(
      'mint',
      replayed,
      mints.at(Number(lastPart(key))),
    );
    if (number > through) fail('mint', 'A mint was reversed before it was credited.', { account });
    const due = { ...reversal, mint: id, account, amount };
    failIfDifferent('mint', 'A reversal does not match its mint.', due, reversal);
  });
  return sums;
}
