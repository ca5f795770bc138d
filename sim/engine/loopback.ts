import { once } from 'node:events';
import { Agent, createServer, request as httpRequest, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Gateway } from './gateway';
import { JSON_PROTOCOL, QUERY_PROTOCOL } from './protocols';
import type { Reply, WebRequest, WebResponse } from './types';

/** Carries the access key of a function whose request is not signed. */
export const SESSION_HEADER = 'x-local-session';
/** Marks a response that stands for a `reset` or a `hang`, which the function's side plays out in virtual time. */
export const CONNECTION_HEADER = 'x-local-connection';

function bodyOf(message: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    message.on('data', (chunk) => chunks.push(chunk));
    message.on('end', () => resolve(Buffer.concat(chunks).toString()));
    message.on('error', reject);
  });
}

function lostConnection({ connection }: Extract<Reply, { connection: string }>): WebResponse {
  return { status: 502, headers: { [CONNECTION_HEADER]: connection }, body: '' };
}

/** The gateway's HTTP side, and the one kept-alive connection on which functions reach it. */
export class Loopback {
  private readonly agent = new Agent({ keepAlive: true });
  private port = 0;
  private readonly server = createServer({ keepAliveTimeout: 0 }, async (incoming, outgoing) => {
    // A real date would make the SDK correct its virtual clock for skew.
    outgoing.sendDate = false;
    try {
      const { status, headers, body } = await this.answer({
        method: String(incoming.method),
        path: String(incoming.url),
        headers: incoming.headers as Record<string, string>,
        body: await bodyOf(incoming),
      });
      outgoing.writeHead(status, { ...headers, 'content-length': Buffer.byteLength(body) }).end(body);
    } catch (error) {
      outgoing.writeHead(400).end(String(error));
    }
  });

  constructor(private readonly gateway: Gateway) {}

  get endpoint(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  async listen(port: number): Promise<void> {
    await once(this.server.listen(port, '127.0.0.1'), 'listening');
    this.port = (this.server.address() as AddressInfo).port;
  }

  /** Whatever host the request names, it goes to the gateway. */
  exchange({ method, path, headers, body }: WebRequest): Promise<WebResponse> {
    return new Promise((resolve, reject) => {
      httpRequest({ host: '127.0.0.1', port: this.port, agent: this.agent, method, path, headers }, (response) => {
        const head = { status: Number(response.statusCode), headers: response.headers as Record<string, string> };
        bodyOf(response).then((text) => resolve({ ...head, body: text }), reject);
      })
        .on('error', reject)
        .end(body);
    });
  }

  async close(): Promise<void> {
    if (!this.server.listening) return;
    this.agent.destroy();
    this.server.closeAllConnections();
    await once(this.server.close(), 'close');
  }

  private async answer(request: WebRequest): Promise<WebResponse> {
    const { authorization = '', host = '', [SESSION_HEADER]: session = '' } = request.headers;
    const [, accessKey = session, region, signingName] =
      /Credential=([^/]+)\/[^/]+\/([^/]+)\/([^/]+)\//.exec(authorization) ?? [];
    const caller = this.gateway.sessions.get(accessKey) ?? { name: 'outside', region };

    if (signingName === undefined) {
      const reply = await this.gateway.call(caller, host, request.method, { ...request });
      if ('connection' in reply) return lostConnection(reply);
      return 'error' in reply ? { status: reply.error.status, body: reply.error.code } : (reply.output as WebResponse);
    }

    const service = signingName === 'monitoring' ? 'cloudwatch' : signingName;
    const protocol = ['sns', 'cloudformation'].includes(service) ? QUERY_PROTOCOL : JSON_PROTOCOL;
    const { operation, input } = protocol.parse(request);
    const reply = await this.gateway.call(caller, service, operation, input);
    if ('connection' in reply) return lostConnection(reply);
    return 'error' in reply ? protocol.failure(reply.error) : protocol.success(operation, reply.output);
  }
}
