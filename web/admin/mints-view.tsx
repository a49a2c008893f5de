import type { VNode } from 'preact';
import { Link } from 'wouter-preact';
import { type ListedMint, type Page } from '../../protocol/http/replies';
import { type Status } from '../../protocol/http/status';
import { LIMITS } from '../../protocol/limits';
import { useLoad } from '../api/hooks';
import { get, withQuery } from '../api/read';
import { Refusal } from '../api/refusal';
import { write } from '../api/write';
import { DialogButton } from '../ui/dialog';
import { Field } from '../ui/form';
import { coins, number, time } from '../ui/format';
import { Empty, Loaded, toast } from '../ui/states';
import { type Column, Table } from '../ui/table';
import { Badge, Card, View } from '../ui/view';
import { AccountLink } from './account-link';
import { MintForm } from './mint-form';
import { SearchBox, useParameter } from './search-box';

const MINTS_PER_PAGE = 25;

interface MintPage {
  /** Newest first. */
  mints: ListedMint[];
  /** The numbers that it spans, and the market's latest. Absent from a look-up. */
  span?: { first: number; last: number; latest: number };
}

type Listed = Page<ListedMint, number>;

async function mintWith(reference: string): Promise<MintPage> {
  return { mints: (await get<Listed>('/v1/mints', { reference })).items };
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
  const page = useLoad(`${through} ${reference}`, () =>
    reference ? mintWith(reference) : mintsThrough(through),
  );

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
        mint.reversal ? (
          <Badge tone="warn">Reversed</Badge>
        ) : (
          <Reverse mint={mint} onDone={page.reload} />
        ),
    },
  ];
  const empty = reference ? (
    <Empty title="No mint has this reference.">
      Give the whole reference. Case and spaces do not matter.
    </Empty>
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
      <MintForm onChange={page.reload} />
      <Card title="History" actions={search}>
        <Loaded of={page}>
          {({ mints, span }) => (
            <>
              {mints.length === 0 ? (
                empty
              ) : (
                <Table label="Mints" columns={columns} rows={mints} keyOf={({ id }) => id} />
              )}
              {span && span.latest > MINTS_PER_PAGE && <Pager {...span} />}
            </>
          )}
        </Loaded>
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

function Reverse({ mint, onDone }: { mint: ListedMint; onDone: () => void }): VNode {
  return (
    <DialogButton
      label="Reverse"
      title={`Reverse ${mint.id}?`}
      submit="Reverse mint"
      isDangerous
      onSubmit={async (form) => {
        await write('POST', `/v1/mints/${mint.id}/reverse`, { reason: form.raw('reason') });
        toast(`Reversed ${mint.id}.`);
        onDone();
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
