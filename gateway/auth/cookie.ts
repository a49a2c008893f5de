import { parse as parseCookies } from 'cookie';
import type { CookieOptions, Request, Response } from 'express';
import { RefusalError } from '../../protocol/refusals';

const LIFETIME_MS = 30 * 24 * 60 * 60_000;

interface Exchange {
  services: { network: string };
  req: Request;
  res: Response;
}

/** Cookies ignore ports, so two markets on one host need two names. */
function cookieName(network: string): string {
  return `hyperpubsub_${network}`;
}

/**
 * Where a browser says that a request came from. `SameSite` is not enough, since another port or
 * subdomain is the same site. Browsers send `Sec-Fetch-Site` only over TLS and to loopback.
 */
function provenance(req: Request): 'own' | 'foreign' | 'unstated' {
  const site = req.get('Sec-Fetch-Site');
  if (site !== undefined) return site === 'same-origin' ? 'own' : 'foreign';
  const origin = req.get('Origin');
  if (origin === undefined) return 'unstated';
  return URL.canParse(origin) && new URL(origin).host === req.host ? 'own' : 'foreign';
}

function crossSite(): RefusalError {
  return new RefusalError(
    'cross_site',
    "The login cookie serves only this gateway's own pages. From anywhere else, send a token as a bearer.",
  );
}

/** The token in the login cookie. A write must also show that it comes from our own origin. */
export function tokenInCookie(req: Request, network: string): string | undefined {
  const token = parseCookies(req.get('Cookie') ?? '')[cookieName(network)];
  if (!token) return undefined;
  if (req.method === 'GET' || req.method === 'HEAD' || provenance(req) === 'own') return token;
  throw crossSite();
}

/** Another site must not log a browser in as somebody else, or out. */
export function mayChangeCookie(req: Request): boolean {
  return provenance(req) !== 'foreign';
}

export function requireOwnSite(req: Request): void {
  if (!mayChangeCookie(req)) throw crossSite();
}

function attributes(req: Request): CookieOptions {
  const secure = req.secure || req.get('Origin')?.startsWith('https:') === true;
  return { httpOnly: true, sameSite: 'strict', path: '/v1', secure };
}

export function setCookie({ services, req, res }: Exchange, token: string): void {
  res.cookie(cookieName(services.network), token, { ...attributes(req), maxAge: LIFETIME_MS });
}

export function clearCookie({ services, req, res }: Exchange): void {
  res.clearCookie(cookieName(services.network), attributes(req));
}
