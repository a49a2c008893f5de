import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Link, useLocation } from 'wouter-preact';
import { refresh, useWallet } from '../api/cache';
import { logOut, myAccount } from '../api/session';
import { ActionButton } from '../ui/form';
import { coins } from '../ui/format';
import { Brand } from './brand';
import type { Section } from './sections';

export function Header({ sections }: { sections: Section[] }): VNode {
  const { name, role } = myAccount();
  const [here] = useLocation();
  const current = (path: string): 'page' | undefined => (path === here ? 'page' : undefined);

  return (
    <header>
      <Link href="/" class="home">
        <Brand />
      </Link>
      <nav aria-label="Main">
        {sections.map(
          ({ path, label, waiting: Waiting }) =>
            label && (
              <Link key={path} href={path} aria-current={current(path)}>
                {label}
                {Waiting && <Waiting />}
              </Link>
            ),
        )}
      </nav>
      <div class="who">
        {role !== 'admin' && <Balance />}
        <Link href="/account" class="name" title="Your account" aria-current={current('/account')}>
          {name}
        </Link>
        <ActionButton class="quiet" onClick={logOut}>
          Log out
        </ActionButton>
      </div>
    </header>
  );
}

function Balance(): VNode | null {
  const { data: wallet } = useWallet();
  // A sale, a top-up or a colleague's purchase shows here first, and the long lists are not polled.
  const figures = wallet && JSON.stringify(wallet);
  const known = useRef(figures);
  useEffect(() => {
    if (known.current) void refresh('/v1/licences', '/v1/statement');
    known.current = figures;
  }, [figures]);
  if (!wallet) return null;
  return (
    <Link href="/wallet" class="balance" title="Your balance">
      {coins(wallet.balance)}
    </Link>
  );
}
