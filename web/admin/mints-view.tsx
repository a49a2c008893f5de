import type { VNode } from 'preact';
import { Link } from 'wouter-preact';
import type { Reversal } from '../../protocol/accounting';
import type { ListedMint, Page } from '../../protocol/http/replies';
import type { Status } from '../../protocol/http/status';
import { LIMITS } from '../../protocol/limits';
import { UNPOLLED, useLoad } from '../api/cache';
import { get, getAll, withQuery } from '../api/read';
import { Refusal } from '../api/refusal';
import { create } from '../api/write';
import { BankFileCard } from '../books/bank-file-card';
import { DialogButton } from '../ui/dialog';
import { Field } from '../ui/form';
import { coins, number, time } from '../ui/format';
import { Empty, toast } from '../ui/states';
import { type Column, PagedTable } from '../ui/table';
import { Badge, Card, View } from '../ui/view';
import { AccountLink } from './account-link';
import { MintForm } from './mint-form';
import { SearchBox, useParameter } from '../ui/search-box';

const MINTS_PER_PAGE = 25;

interface MintPage {
  /** Newest first. */
  mints: ListedMint[];
  /** The numbers that it spans, and the market's latest. Absent from a look-up. */
  span?: { first: number; last: number; latest: number };
}

type Listed = Page<ListedMint, number>;

async function mintsWith(q: string): Promise<MintPage> {
  return { mints: (await getAll<ListedMint>('/v1/mints', { q })).reverse() };
}

/** The API lists oldest first, but mints are numbered with no gap, so any page is one call away. */
async function mintsThrough(through: number): Promise<MintPage> {
  const { mints: latest } = await get<Status>('/v1/status');
  if (latest === null) throw new Refusal('unavailable', 'The ledger of mints is not answering.');
  const last = Math.min(through, latest);
  if (last === 0) return { mints: [] };
  const after = Math.max(0, last - MINTS_PER_PAGE);
  const { items } = await get<Listed>('/v1/mints', { after, limit: last - after });
  return { mints: items.toReversed(), span: { first: after + 1, last, latest } };
}

export function MintsView(): VNode {
  const reference = useParameter('reference');
  const asked = useParameter('through');
  const through = /^[1-9]\d*$/.test(asked) ? Number(asked) : Infinity;
  const page = useLoad(
    withQuery('/v1/mints', { through, reference }),
    () => (reference ? mintsWith(reference) : mintsThrough(through)),
    reference ? UNPOLLED : undefined,
  );

  const span = page.data?.span;

  const columns: Column<ListedMint>[] = [
    { title: 'Mint', cell: ({ id }) => <span class="admin-whole">{id}</span> },
    { title: 'When', cell: ({ mintedAt }) => time(mintedAt) },
    { title: 'Account', cell: ({ account }) => <AccountLink name={account} /> },
    { title: 'Reference', cell: (mint) => <Reference {...mint} /> },
    {
      title: 'Coins',
      kind: 'number',
      cell: ({ amount, reversal }) => (reversal ? <s>{number(amount)}</s> : number(amount)),
    },
    {
      title: 'Actions',
      kind: 'actions',
      cell: (mint) =>
        mint.reversal ? <Badge tone="warn">Reversed</Badge> : <Reverse mint={mint} />,
    },
  ];
  const empty = reference ? (
    <Empty title="No mint matches.">Any part of a reference or an account’s name will do.</Empty>
  ) : (
    <Empty title="No coins have been minted yet." />
  );
  const search = (
    <SearchBox
      parameter="reference"
      label="Look up a reference"
      maxLength={LIMITS.referenceLength}
    />
  );

  return (
    <View title="Mints" lead="Turn money that has reached the bank into coins.">
      <BankFileCard />
      <MintForm />
      <Card title="History" actions={search}>
        <PagedTable
          label="Mints"
          of={{ ...page, data: page.data?.mints }}
          columns={columns}
          keyOf={({ id }) => id}
          empty={empty}
        />
        {span && span.latest > MINTS_PER_PAGE && <Pager {...span} />}
      </Card>
    </View>
  );
}

function Reference({ reference, reversal }: ListedMint): VNode {
  return (
    <div>
      <bdi>{reference}</bdi>
      {reversal && (
        <small class="admin-note">
          Reversed {time(reversal.reversedAt)}: <bdi>{reversal.reason}</bdi>
        </small>
      )}
    </div>
  );
}

function Reverse({ mint }: { mint: ListedMint }): VNode {
  return (
    <DialogButton
      label="Reverse"
      title={`Reverse ${mint.id}?`}
      submit="Reverse mint"
      isDangerous
      onSubmit={async (form) => {
        const { body, isNew } = await create<Reversal>(`/v1/mints/${mint.id}/reverse`, {
          reason: form.raw('reason'),
        });
        toast(
          isNew
            ? `Reversed ${mint.id}.`
            : `Nothing was done now. ${mint.id} was reversed on ${time(body.reversedAt)}.`,
        );
      }}
    >
      <p>
        This takes {coins(mint.amount)} back from <bdi class="admin-strong">{mint.account}</bdi>,
        and lets the reference mint again.
      </p>
      <Field label="Reason" hint="The ledger keeps it for ever.">
        <input name="reason" required maxLength={LIMITS.reasonLength} autocomplete="off" />
      </Field>
    </DialogButton>
  );
}

function Pager({ first, last, latest }: NonNullable<MintPage['span']>): VNode {
  const address = (through: number): string =>
    withQuery('/admin/mints', { through: through < latest ? through : undefined });
  return (
    <nav class="row spread" aria-label="Pages">
      <span class="muted">
        {number(first)} to {number(last)} of {number(latest)}
      </span>
      <span class="row">
        {last < latest && (
          <Link class="button" href={address(last + MINTS_PER_PAGE)}>
            Newer
          </Link>
        )}
        {first > 1 && (
          <Link class="button" href={address(first - 1)}>
            Older
          </Link>
        )}
      </span>
    </nav>
  );
}
