import type { Settings } from '../../config/settings.ts';
import type { Content } from '../../core/content.ts';
import type { SizeLimit } from '../../core/refusal.ts';
import { decodeXml } from '../../formats/xml/decode.ts';
import { parseLongXml } from '../../formats/xml/document.ts';
import type { XmlElement } from '../../formats/xml/element.ts';
import { lendBytes } from '../../http/body.ts';
import type { Service } from './services.ts';

/** For every service but an inbox. */
const MAX_REQUEST_BYTES = 1024 * 1024;
/** Where libxml2, and so OpenTAXII, stops without its huge-tree option. */
const MAX_BYTES_WITHOUT_HUGE_TREE = 10_000_000;

export function bodyLimitOf(service: Service, { taxii1 }: Settings): SizeLimit {
  if (service.type !== 'inbox') return { bytes: MAX_REQUEST_BYTES };
  return taxii1.xml_parser_supports_huge_tree || taxii1.max_message_bytes <= MAX_BYTES_WITHOUT_HUGE_TREE
    ? { bytes: taxii1.max_message_bytes, setting: 'taxii1.max_message_bytes' }
    : { bytes: MAX_BYTES_WITHOUT_HUGE_TREE, setting: 'taxii1.xml_parser_supports_huge_tree' };
}

export async function parseMessage(body: Content, charset?: string): Promise<XmlElement> {
  const text = await lendBytes(body, (bytes) => decodeXml(bytes, 'The message', charset));
  return parseLongXml(text, ({ name }) => name === 'Content');
}
