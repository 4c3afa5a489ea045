import type { JsonObject } from '../../../formats/json/object.ts';
import { asList, asObject, asText } from '../../../formats/json/object.ts';
import { type Draft, formBody, type Pair, type ReadingState, sortHeaders, splitUrl } from './shared.ts';

function pairsOf(list: unknown): Pair[] {
  return asList(list)
    .map(asObject)
    .map(({ name, value }) => ({ name: asText(name) ?? '', value: asText(value) }));
}

function bodyOf({ mimeType, text, params }: JsonObject, header: string | undefined): Partial<Draft> {
  const type = header ?? (asText(mimeType) || undefined);
  if (asText(text)) return { request_body: asText(text), content_type: type };
  return asList(params).length > 0 ? formBody(type ?? '', pairsOf(params)) : {};
}

export function* readHar(document: JsonObject, reading: ReadingState): Generator<Draft> {
  for (const entry of asList(asObject(document.log).entries)) {
    const request = asObject(asObject(entry).request);
    const url = asText(request.url) ?? '';
    if (!/^(https?|wss?):\/\//i.test(url)) {
      reading.warn('Entries without an HTTP URL were left out');
      continue;
    }
    const { path, parameters } = splitUrl(url);
    const sorted = sortHeaders(pairsOf(request.headers));
    yield {
      method: asText(request.method) ?? 'GET',
      path,
      base_path: '/',
      parameters,
      ...sorted,
      ...bodyOf(asObject(request.postData), sorted.content_type),
      source_url: url,
    };
  }
}
