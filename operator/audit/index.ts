export { audit, type AuditOptions } from './audit';
export type { InspectOriginal } from './check-originals';
export { EarlierReport } from './earlier-report';
export { EmbeddedSource } from './embedded-source';
export type * from './report';
export type { Source } from './source';
