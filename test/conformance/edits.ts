import type { Asset } from '../../protocol/asset';
import type { AssetChanges } from '../../protocol/change';
import { kill, refundThrough } from './books';
import { codeOf, type Signer, type TestMarket } from './market';

export function editTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  let seller: Signer;
  let customer: Signer;
  let asset: Asset;
  let edit: string;
  beforeEach(async () => {
    market = getMarket();
    ({ seller, customer, asset } = await market.shop(0, { caption: 'A wolf' }));
    ({ edit } = await market.act(customer, 'edit.ask', { asset: asset.id, note: 'I was there' }));
  });

  const answer = (grant: boolean, by = seller) => market.sign(by, 'edit.answer', { edit, grant });
  const propose = (caption: string, by = customer) =>
    market.sign(by, 'edit.propose', { edit, caption, note: 'See its collar' });
  const decide = (proposal: number, approve: boolean, by = seller) =>
    market.sign(by, 'edit.decide', { edit, proposal, approve });
  const latest = () => market.reader.query('photos', 'Asset', { id: asset.id });

  /** Sends the requests in one transaction, and checks the answer to each. */
  async function play(...steps: [request: string, code: string][]) {
    const answers = await market.settle(
      'photos',
      steps.map(([request]) => request),
    );
    expect(answers.map(codeOf)).toEqual(steps.map(([, code]) => code));
  }

  test('an approval replaces only the caption that was read, and its credit outlasts a repricing', async () => {
    const correct = (changes: AssetChanges) =>
      market.sign(seller, 'asset.correct', { asset: asset.id, changes, file: null, reason: null });
    const approve = (basedOn: number) =>
      market.sign(seller, 'edit.decide', { edit, proposal: 1, approve: true, basedOn });
    await play(
      [answer(true), 'ok'],
      [propose('A husky'), 'ok'],
      [correct({ caption: 'A grey wolf' }), 'ok'],
      [approve(1), 'version_changed'],
      [correct({ prices: { editorial: 7 } }), 'ok'],
      [approve(2), 'ok'],
      [correct({ prices: { editorial: 8 } }), 'ok'],
    );
    expect(await latest()).toMatchObject({ caption: 'A husky', editedBy: customer.name });
    await play([correct({ caption: 'A malamute' }), 'ok']);
    expect(await latest()).toMatchObject({ editedBy: null });
  });

  test('a caption becomes a version, credited to both, only on approval', async () => {
    const [stranger] = await market.register('photographer');
    await play(
      [propose('A cat'), 'edit_right_required'],
      [answer(true, stranger), 'not_owner'],
      [answer(true), 'ok'],
      [propose('A cat', stranger), 'not_owner'],
      [propose('A cat'), 'ok'],
      [decide(1, false), 'ok'],
      [propose('A dog'), 'ok'],
      [propose('A husky'), 'ok'],
      [decide(2, true), 'version_changed'],
      [decide(3, true, stranger), 'not_owner'],
    );
    expect(await latest()).toEqual(asset);

    await play([decide(3, true), 'ok'], [decide(3, true), 'nothing_to_decide']);
    expect(await latest()).toMatchObject({
      version: 2,
      caption: 'A husky',
      photographer: seller.name,
      editedBy: customer.name,
      reason: 'See its collar',
    });
    const editsOf = async ({ name: account }: Signer) =>
      (await market.reader.query('photos', 'Edits', { account })).items;
    const right = { id: edit, status: 'granted', proposal: { number: 3, status: 'approved' } };
    expect(await Promise.all([seller, customer, stranger].map(editsOf))).toMatchObject([
      [right],
      [right],
      [],
    ]);
  });

  test('taking the right back, or a kill, stops an open proposal', async () => {
    await play(
      [answer(true), 'ok'],
      [propose('A cat'), 'ok'],
      [answer(false), 'ok'],
      [decide(1, true), 'nothing_to_decide'],
      [propose('A dog'), 'edit_right_required'],
      [answer(true), 'ok'],
      [propose('A dog'), 'ok'],
    );
    await refundThrough(market, await kill(market, seller, asset));
    await play([decide(2, true), 'asset_killed'], [propose('A fox'), 'asset_killed']);
    expect(await latest()).toMatchObject({ version: 2, status: 'killed', caption: 'A wolf' });
  });
}
