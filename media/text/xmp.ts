import { DOMParser, type Element } from '@xmldom/xmldom';
import { MIB } from '../../protocol/limits';
import { decodeMetadata } from '../../support/text';
import { printable } from './characters';
import type { Reading } from './reading';

const NAMESPACES = {
  rdf: 'http://www.w3.org/1999/02/22-rdf-syntax-ns#',
  dc: 'http://purl.org/dc/elements/1.1/',
  exif: 'http://ns.adobe.com/exif/1.0/',
  photoshop: 'http://ns.adobe.com/photoshop/1.0/',
  xmpRights: 'http://ns.adobe.com/xap/1.0/rights/',
};

// Parsing holds up the event loop, so its input is bounded.
const MAX_PARSED_BYTES = MIB;
const MAX_NODES = 20_000;
const MAX_NAMESPACES = 1000;

const ANCESTORS_END = '</photoshop:DocumentAncestors>';

/** A position in any vocabulary: EXIF's, a drone's, or IPTC's places. */
const GPS_POSITION = /:GPS(?:Lat|Long)itude\s{0,9}(?:=\s{0,9}["']|>)[\s+\-0.,]{0,40}[1-9]/i;

/**
 * Reads the XML itself, because exifreader drops namespaces: another program's `title` or
 * `description` would replace Dublin Core's.
 */
export function readXmp(packet: Buffer): Reading {
  const xml = xmlOf(packet);
  const descriptions = parse(xml);
  const property = (prefix: keyof typeof NAMESPACES, name: string): string[] =>
    descriptions.map((parent) => valuesOf(parent, NAMESPACES[prefix], name)).find(hasText) ?? [];

  return {
    headline: property('photoshop', 'Headline'),
    title: property('dc', 'title'),
    caption: property('dc', 'description'),
    keywords: property('dc', 'subject'),
    creator: property('dc', 'creator'),
    credit: property('photoshop', 'Credit'),
    copyright: property('dc', 'rights'),
    instructions: property('photoshop', 'Instructions'),
    usageTerms: property('xmpRights', 'UsageTerms'),
    dates: [...property('photoshop', 'DateCreated'), ...property('exif', 'DateTimeOriginal')],
    hasGps: GPS_POSITION.test(xml),
  };
}

function xmlOf(packet: Buffer): string {
  const bytes = withoutAncestors(packet.subarray(packet.indexOf('<'), packet.lastIndexOf('>') + 1));
  if (bytes.length > MAX_PARSED_BYTES) throw new RangeError('The XMP packet is too large');
  return printable(decodeMetadata(bytes));
}

/** Photoshop lists every document that was ever pasted in, at times by the megabyte. */
function withoutAncestors(xml: Buffer): Buffer {
  const start = xml.indexOf('<photoshop:DocumentAncestors>');
  const end = xml.lastIndexOf(ANCESTORS_END);
  if (start < 0 || end < start) return xml;
  return Buffer.concat([xml.subarray(0, start), xml.subarray(end + ANCESTORS_END.length)]);
}

/** Returns the top-level descriptions. Nested ones describe other things, such as faces. */
function parse(xml: string): Element[] {
  if (exceeds(xml, /<(?!\/)|=["']/, MAX_NODES) || exceeds(xml, /xmlns/, MAX_NAMESPACES)) {
    throw new RangeError('The XMP packet is too complex');
  }

  const parser = new DOMParser({
    xmlns: { ...standInNamespaces(xml), ...NAMESPACES },
    normalizeLineEndings: (source) => source,
    // Only a fatal error stops the parser: a bare ampersand, for one, is read as it stands.
    onError: () => undefined,
  });
  const roots = parser
    .parseFromString(xml, 'text/xml')
    .getElementsByTagNameNS(NAMESPACES.rdf, 'RDF');
  return [...roots].flatMap((root) => childrenOf(root, NAMESPACES.rdf, 'Description'));
}

function exceeds(xml: string, pattern: RegExp, maxCount: number): boolean {
  return xml.split(pattern, maxCount + 2).length > maxCount + 1;
}

/** A prefix that a careless writer never declared would otherwise cost the whole packet. */
function standInNamespaces(xml: string): Record<string, string> {
  const prefixes = new Set(xml.match(/(?<=[<\s])(?!xml)[\w-]{1,40}(?=:\w)/g));
  return Object.fromEntries([...prefixes].slice(0, 200).map((name) => [name, `urn:${name}`]));
}

/** A property is an attribute, an element with text, a list, or one text in several languages. */
function valuesOf(description: Element, namespace: string, name: string): string[] {
  const attribute = description.getAttributeNS(namespace, name);
  if (attribute) return [attribute];

  const [element] = childrenOf(description, namespace, name);
  if (!element) return [];
  const [list] = ['Alt', 'Bag', 'Seq'].flatMap((kind) => childrenOf(element, NAMESPACES.rdf, kind));
  if (!list) return [textOf(element)];

  const items = childrenOf(list, NAMESPACES.rdf, 'li');
  if (list.localName !== 'Alt' || name === 'subject') return items.map(textOf);
  const defaults = items.filter((item) => item.getAttribute('xml:lang') === 'x-default');
  return [[...defaults, ...items].map(textOf).find((text) => text.trim() !== '') ?? ''];
}

/** A value that has qualifiers is wrapped in `rdf:value`. */
function textOf(element: Element): string {
  const value = element.getElementsByTagNameNS(NAMESPACES.rdf, 'value').item(0) ?? element;
  return value.textContent ?? '';
}

function childrenOf(parent: Element, namespace: string, name: string): Element[] {
  return [...parent.childNodes].filter(
    (node): node is Element => node.namespaceURI === namespace && node.localName === name,
  );
}

function hasText(values: string[]): boolean {
  return values.some((value) => value.trim() !== '');
}
