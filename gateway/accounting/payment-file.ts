import XmlBuilder from 'fast-xml-builder';
import { isSEPACountry } from 'ibantools';
import type { PayoutRun } from '../../protocol/accounting';
import type { BankDetails, Transfer } from '../../protocol/http/books';
import { sumOf } from '../../protocol/money';
import { csvHeader, csvRows } from './csv';

const NAMESPACE = 'urn:iso:std:iso:20022:tech:xsd:pain.001.001.09';

/** Never the payee's payment code, or a transfer that came back would mint. */
const remittance = ({ payout }: Transfer): string => `Payout ${payout.id}`;

const isSepa = ({ money, to }: Transfer): boolean =>
  money.currency === 'EUR' && isSEPACountry(to.iban.slice(0, 2));

const counted = (transfers: Transfer[]): object => ({
  NbOfTxs: transfers.length,
  CtrlSum: sumOf(transfers.map(({ money }) => money.amount)),
});

function creditTransfer(transfer: Transfer): object {
  const { payout, money, to } = transfer;
  return {
    PmtId: { EndToEndId: payout.id },
    Amt: { InstdAmt: { '@_Ccy': money.currency, '#text': money.amount } },
    ...(to.bic && { CdtrAgt: { FinInstnId: { BICFI: to.bic } } }),
    Cdtr: { Nm: to.holder },
    CdtrAcct: { Id: { IBAN: to.iban } },
    RmtInf: { Ustrd: remittance(transfer) },
  };
}

/** ISO 20022's pain.001. Its message id is the run's, by which a bank refuses it a second time. */
export function paymentXml(run: PayoutRun, payer: BankDetails, transfers: Transfer[]): string {
  // A bank takes SEPA transfers and each other currency as batches of their own.
  const kindOf = (transfer: Transfer): string | null =>
    isSepa(transfer) ? 'SEPA' : transfer.money.currency;
  const batches = [...new Set(transfers.map(kindOf))].map((kind) => {
    const own = transfers.filter((transfer) => kindOf(transfer) === kind);
    return {
      PmtInfId: `${run.id}-${kind ?? ''}`,
      PmtMtd: 'TRF',
      ...counted(own),
      ...(kind === 'SEPA' && { PmtTpInf: { SvcLvl: { Cd: 'SEPA' } } }),
      ReqdExctnDt: { Dt: run.openedAt.slice(0, 10) },
      Dbtr: { Nm: payer.holder },
      DbtrAcct: { Id: { IBAN: payer.iban } },
      DbtrAgt: { FinInstnId: payer.bic ? { BICFI: payer.bic } : { Othr: { Id: 'NOTPROVIDED' } } },
      ChrgBr: kind === 'SEPA' ? 'SLEV' : 'SHAR',
      CdtTrfTxInf: own.map(creditTransfer),
    };
  });
  const header = {
    MsgId: run.id,
    CreDtTm: run.openedAt,
    ...counted(transfers),
    InitgPty: { Nm: payer.holder },
  };
  return new XmlBuilder({ ignoreAttributes: false, format: true }).build({
    '?xml': { '@_version': '1.0', '@_encoding': 'UTF-8' },
    Document: { '@_xmlns': NAMESPACE, CstmrCdtTrfInitn: { GrpHdr: header, PmtInf: batches } },
  });
}

export function paymentCsv(transfers: Transfer[]): string {
  const rows = transfers.map((transfer) => {
    const { payout, money, to } = transfer;
    const paid = [{ decimal: money.amount }, money.currency, remittance(transfer)];
    return [to.holder, to.iban, to.bic, ...paid, payout.id, payout.account, payout.amount];
  });
  const columns = 'holder iban bic amount currency reference payout account coins';
  return csvHeader(columns.split(' ')) + csvRows(rows);
}
