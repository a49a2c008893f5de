import type { RefObject, VNode } from 'preact';
import { useEffect, useErrorBoundary, useLayoutEffect, useRef } from 'preact/hooks';
import { Link, Route, Switch, useLocation } from 'wouter-preact';
import { AfterResetView } from '../account/password-card';
import { useLoad } from '../api/cache';
import { hasLapsed } from '../api/refusal';
import { loadSession, me, myAccount } from '../api/session';
import { NoticeBanner } from '../customer/notice-banner';
import { isCutOff, openNotices } from '../customer/notices';
import { Empty, Loaded, Problem, Toast } from '../ui/states';
import { View, viewTitle } from '../ui/view';
import { LoginView } from './login-view';
import { Header } from './header';
import { sectionsFor } from './sections';

export function App(): VNode {
  const session = useLoad('session', () => loadSession().then(() => true), {
    enabled: me.value === undefined,
  });
  const notices = me.value ? openNotices.value.length : 0;
  const isBlind = hasLapsed.value || isCutOff.value;
  const alarm = `${notices > 0 ? `(${notices}) ` : ''}${notices > 0 || isBlind ? '⚠ ' : ''}`;
  const title = `${alarm}${viewTitle.value ? `${viewTitle.value} · ` : ''}HyperPubSub`;
  useEffect(() => void (document.title = title), [title]);

  if (me.value) {
    return (
      <>
        <div hidden={hasLapsed.value}>
          <Market />
        </div>
        {hasLapsed.value && <LoginAgain />}
      </>
    );
  }
  return (
    <main class="entrance">
      <Loaded of={session}>{() => <LoginView />}</Loaded>
    </main>
  );
}

/** Covers the market and leaves it as it is, so that nothing typed is lost. */
function LoginAgain(): VNode {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const title = viewTitle.peek();
    ref.current?.showModal();
    return () => void (viewTitle.value = title);
  }, []);
  return (
    <dialog
      ref={ref}
      class="lapsed"
      aria-label="Log in again"
      onClose={() => ref.current?.showModal()}
    >
      <div class="entrance">
        <LoginView />
      </div>
    </dialog>
  );
}

function Market(): VNode {
  const { role } = myAccount();
  const sections = sectionsFor(role);
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  const top = useTopHeight();
  return (
    <>
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        Skip to content
      </button>
      <div ref={top} class="top">
        <Header sections={sections} />
        {role !== 'admin' && <NoticeBanner />}
      </div>
      <main ref={main} tabIndex={-1}>
        <OnNavigation key={path} main={main.current} />
        <ErrorBoundary key={`view ${path}`}>
          <Switch>
            {me.value?.key.origin === 'reset' && <Route component={AfterResetView} />}
            {sections.map(({ path: pattern, view: Shown }) => (
              <Route key={pattern} path={pattern}>
                <Shown />
              </Route>
            ))}
            <Route>
              <NotFound />
            </Route>
          </Switch>
        </ErrorBoundary>
      </main>
      <Toast />
    </>
  );
}

/** Tells the style sheet how much of the window the header and the banners take. */
function useTopHeight(): RefObject<HTMLDivElement> {
  const top = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => {
      document.documentElement.style.setProperty(
        '--top-height',
        `${top.current?.offsetHeight ?? 0}px`,
      );
    });
    if (top.current) observer.observe(top.current);
    return () => observer.disconnect();
  }, []);
  return top;
}

/** Does for a new view what loading a page would. It comes first, so that a view can overrule it. */
function OnNavigation({ main }: { main: HTMLElement | null }): null {
  useLayoutEffect(() => {
    history.scrollRestoration = 'manual';
    scrollTo(0, 0);
    main?.focus({ preventScroll: true });
  }, []);
  return null;
}

function ErrorBoundary({ children }: { children: VNode }): VNode {
  const [error] = useErrorBoundary(reportError) as [unknown, () => void];
  if (!error) return children;
  return (
    <View title="Something went wrong">
      <Problem error="This view could not be shown." retry={() => location.reload()} />
    </View>
  );
}

function NotFound(): VNode {
  return (
    <View title="Not found">
      <Empty title="There is nothing at this address for your account.">
        <Link href="/">Go to the pictures</Link>
      </Empty>
    </View>
  );
}
