import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { LOCAL_KEYS } from '../../sim/local-keys';
import { SEALED } from '../cli/stage';

/** Given to `--import`, it makes a process print its peak memory in KB as it ends. */
export const PEAK = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";

/** Starts the server on loopback, and gives the environment that points the command at it. */
export async function environmentOf(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    ...SEALED,
    AWS_ENDPOINT_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    AWS_REGION: 'us-east-1',
    ...LOCAL_KEYS,
  };
}
