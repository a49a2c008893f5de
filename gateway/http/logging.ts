import type { Request, RequestHandler, Response } from 'express';
import { destination, type DestinationStream, type Logger, pino } from 'pino';
import { pinoHttp } from 'pino-http';
import { traceIdOf } from './trace-id';

/** Errors can carry what they were working on, such as a body with a password in it. */
function describeError(error: unknown): unknown {
  if (!(error instanceof Error)) return { message: String(error) };
  const cause = error.cause instanceof Error ? error.cause.message : undefined;
  return { type: error.name, message: error.message, stack: error.stack, cause };
}

/** The log may be on the disk that has filled. Its lines are then dropped until there is room. */
function standardError(): DestinationStream {
  const stream = destination(2);
  let isStuck = false;
  stream.on('error', () => (isStuck = true));
  const send = (text: string): void => {
    isStuck = false;
    stream.write(text);
  };
  return {
    write(line) {
      // The stream keeps the line on which it failed, and any write tries that one again.
      if (isStuck) send('');
      if (!isStuck) send(line);
    },
  };
}

export function createLogger(level: string): Logger {
  return pino({ level, base: null, serializers: { err: describeError } }, standardError());
}

/**
 * One line a request. It lists what is logged, not what is hidden, and names the route and not the
 * address, so that no header, query, body or mistyped token can reach the log.
 */
export function logRequests(logger: Logger): RequestHandler {
  const summary = (req: Request, res: Response): object => ({
    method: req.method,
    route: (req.route as { path?: string } | undefined)?.path,
    status: res.statusCode,
    code: res.locals.code as unknown,
    account: res.locals.account as unknown,
  });
  return pinoHttp<Request, Response>({
    logger,
    genReqId: (_, res) => traceIdOf(res),
    customAttributeKeys: { reqId: 'traceId' },
    quietReqLogger: true,
    quietResLogger: true,
    wrapSerializers: false,
    serializers: { err: describeError, req: () => undefined, res: () => undefined },
    customSuccessObject: (req, res, { responseTime }: { responseTime: number }) => ({
      ...summary(req, res),
      ms: responseTime,
    }),
    customErrorObject: summary,
  });
}
