// The package has a CommonJS build, but types only for its ES module.
declare module 'ibantools' {
  export function electronicFormatIBAN(iban: string): string | null;
  export function isValidIBAN(iban: string): boolean;
  export function isValidBIC(bic: string): boolean;
  export function isSEPACountry(countryCode: string): boolean;
}
