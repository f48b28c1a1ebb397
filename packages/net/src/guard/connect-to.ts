import { bareHost, isPort } from "../hosts.js";

/** A part that was left empty matches anything, or keeps what the URL has. */
export interface Diversion {
  fromHost?: string;
  fromPort?: number;
  host?: string;
  port?: number;
}

const HOST_AND_PORT = String.raw`(\[[\da-f:.]+\]|[\w.-]*):(\d*)`;
const RULE = new RegExp(`^${HOST_AND_PORT}:${HOST_AND_PORT}$`);

export function parseConnectTo(rule: string): Diversion {
  const match = RULE.exec(rule.trim().toLowerCase());
  const [fromHost, host] = [match?.[1], match?.[3]].map((text) => (text ? bareHost(text) : undefined));
  const [fromPort, port] = [match?.[2], match?.[4]].map((text) => (text ? Number(text) : undefined));
  if (!match || !isPort(fromPort ?? 1) || !isPort(port ?? 1)) {
    throw new Error(`--connect-to ${JSON.stringify(rule)} is not HOST1:PORT1:HOST2:PORT2`);
  }
  return { fromHost, fromPort, host, port };
}

export function diversionFor(rules: Diversion[], host: string, port: number): Diversion | undefined {
  return rules.find(({ fromHost = host, fromPort = port }) => fromHost === host && fromPort === port);
}
