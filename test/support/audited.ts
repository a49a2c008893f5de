import { audit, type AuditOptions, type AuditReport, type SoundReport } from '../../operator/audit';
import type { TestMarket } from '../conformance/market';

export function sound(report: AuditReport): SoundReport {
  if (report.ok) return report;
  throw new Error(`The audit found: ${JSON.stringify(report.finding, null, 2)}`);
}

export async function expectSound({ fresh }: TestMarket, options?: AuditOptions) {
  return sound(await audit(await fresh.auditSource!(), options));
}
