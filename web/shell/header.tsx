import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Link, useLocation } from 'wouter-preact';
import { logOut, myAccount, refreshWallet, wallet } from '../api/session';
import { ActionButton } from '../ui/form';
import { coins } from '../ui/format';
import { useRefresh } from '../ui/refresh';
import { Brand } from './brand';
import type { Section } from './sections';

export function Header({ sections }: { sections: Section[] }): VNode {
  const { name, role } = myAccount();
  const [here] = useLocation();
  const hasWallet = role !== 'admin';
  const refresh = (): void => void (hasWallet && refreshWallet());
  useEffect(refresh, [here]);
  useRefresh(refresh);
  // On a phone the links do not all fit.
  const nav = useRef<HTMLElement>(null);
  useEffect(() => {
    const link = nav.current?.querySelector<HTMLElement>('[aria-current]');
    if (link) nav.current?.scrollTo({ left: link.offsetLeft - innerWidth / 3 });
  }, [here]);
  const current = (path: string): 'page' | undefined => (path === here ? 'page' : undefined);

  return (
    <header>
      <Link href="/" class="home">
        <Brand />
      </Link>
      <nav ref={nav} aria-label="Main">
        {sections.map(
          ({ path, label }) =>
            label && (
              <Link key={path} href={path} aria-current={current(path)}>
                {label}
              </Link>
            ),
        )}
      </nav>
      <div class="who">
        {hasWallet && wallet.value && (
          <Link href="/wallet" class="balance" title="Your balance">
            {coins(wallet.value.balance)}
          </Link>
        )}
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
