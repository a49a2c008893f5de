import type { Request, Response } from 'express';
import type { z } from 'zod';
import type { Action } from '../../protocol/actions';
import type { Access, Caller, Signer } from '../auth/caller';
import type { Services } from '../services';

type CallerFor<A extends Access> = A extends 'public'
  ? undefined
  : A extends { signs: Action }
    ? Signer
    : Caller;

export interface Call<A extends Access, Params, Query, Body> {
  services: Services;
  caller: CallerFor<A>;
  params: Params;
  query: Query;
  body: Body;
  /** The `Idempotency-Key`, or a new id if there is none. */
  requestId: string;
  req: Request;
  res: Response;
}

export interface Reply<Body> {
  status: 200 | 201;
  body: Body;
}

export function ok<Body>(body: Body): Reply<Body> {
  return { status: 200, body };
}

/** 201, or 200 if the thing was there already. */
export function created<Body>(body: Body, isNew = true): Reply<Body> {
  return { status: isNew ? 201 : 200, body };
}

/** A route's schemas check its input, type its handler and make its OpenAPI entry. */
export interface Route<
  A extends Access = Access,
  Params = unknown,
  Query = unknown,
  Body = unknown,
  Result = unknown,
> {
  /** What a generated client calls it, so it never changes. */
  operationId: string;
  method: 'get' | 'post' | 'put' | 'patch' | 'delete' | 'head' | 'options';
  path: string;
  summary: string;
  /** What a caller must know that the schemas do not say. */
  description?: string;
  access: A;
  params?: z.ZodType<Params>;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** The fields beside `file` in a multipart body, which the handler reads for itself. */
  form?: z.ZodObject;
  /** Whether it takes or stores a file that is no form, and so counts as an upload. */
  takesBytes?: boolean;
  /** Whether its body is a small file, which the handler reads for itself. */
  takesFile?: boolean;
  /** Headers that the handler reads for itself. */
  headers?: z.ZodObject;
  /** Whether a public route takes an `Idempotency-Key`. Every signing route does. */
  isIdempotent?: boolean;
  /** What each status of success means. */
  statuses?: { 200?: string; 201?: string; 204?: string };
  /** The schema of a JSON reply, the media type of one that the handler sends itself, or none. */
  reply: z.ZodType<Result> | string | null;
  /** Whether `Accept: text/event-stream` gets its items live. */
  streams?: boolean;
  handle(call: Call<A, Params, Query, Body>): Promise<Reply<NoInfer<Result>> | undefined>;
}

export function route<A extends Access, Params, Query, Body, Result>(
  definition: Route<A, Params, Query, Body, Result>,
): Route {
  return definition;
}

export function takesIdempotencyKey({ access, isIdempotent = false }: Route): boolean {
  return isIdempotent || (access !== 'public' && 'signs' in access);
}
