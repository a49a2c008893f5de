/** What one block of metadata says, before any cleaning. A field may have several values. */
export interface Reading {
  headline?: string[];
  title?: string[];
  caption?: string[];
  keywords?: string[];
  creator?: string[];
  credit?: string[];
  copyright?: string[];
  instructions?: string[];
  usageTerms?: string[];
  /** Candidates, best first, in ISO 8601 if they are well-formed. */
  dates: string[];
  hasGps: boolean;
}
