import type { AwsError } from '../contracts';
import type { Json, WebRequest, WebResponse } from './types';

/** How one family of AWS APIs looks on the wire. */
export interface Protocol {
  parse(request: WebRequest): { operation: string; input: Json };
  success(operation: string, output: object): WebResponse;
  failure(error: AwsError): WebResponse;
}

function epochSeconds(this: Json, key: string, value: unknown): unknown {
  const original = typeof value === 'string' ? this[key] : undefined;
  return typeof original === 'object' ? (original as Date).getTime() / 1000 : value;
}

const JSON_HEADERS = { 'content-type': 'application/x-amz-json-1.0' };

export const JSON_PROTOCOL: Protocol = {
  parse: ({ headers, method, path, body }) => ({
    operation: headers['x-amz-target']?.split('.').at(-1) ?? `${method} ${path}`,
    input: JSON.parse(body || '{}'),
  }),
  success: (_, output) => ({ status: 200, headers: JSON_HEADERS, body: JSON.stringify(output, epochSeconds) }),
  failure: ({ status, code, message }) => ({
    status,
    headers: JSON_HEADERS,
    body: JSON.stringify({ __type: code, message }),
  }),
};

function xml(content: unknown): string {
  if (Array.isArray(content)) return content.map((member) => xml({ member })).join('');
  if (typeof content !== 'object') return String(content).replace(/[<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  return Object.entries(content as object)
    .map(([tag, child]) => `<${tag}>${xml(child)}</${tag}>`)
    .join('');
}

const XML_HEADERS = { 'content-type': 'text/xml' };

/** The input stays flat, with keys such as `MessageAttributes.entry.1.Name`. */
export const QUERY_PROTOCOL: Protocol = {
  parse({ body }) {
    const input = Object.fromEntries(new URLSearchParams(body));
    return { operation: String(input.Action), input };
  },
  success: (operation, output) => ({
    status: 200,
    headers: XML_HEADERS,
    body: xml({ [`${operation}Response`]: { [`${operation}Result`]: output } }),
  }),
  failure: ({ status, code, message }) => ({
    status,
    headers: XML_HEADERS,
    body: xml({
      ErrorResponse: { Error: { Type: status < 500 ? 'Sender' : 'Receiver', Code: code, Message: message } },
    }),
  }),
};
