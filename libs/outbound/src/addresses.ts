import { networkInterfaces } from 'node:os';
import ipaddr from 'ipaddr.js';

/** All of IPv6 that has been handed out. Outside it lie forms such as `::7f00:1`, which embed IPv4. */
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** An IPv4 address that is mapped into IPv6 counts as itself, here and below. */
export function isPublic(address: string): boolean {
  const parsed = ipaddr.process(address);
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6));
}

export function isInRange(address: string, cidr: string): boolean {
  const parsed = ipaddr.process(address);
  const range = ipaddr.parseCIDR(cidr);
  return parsed.kind() === range[0].kind() && parsed.match(range);
}

export function isSameAddress(one: string, other: string): boolean {
  return ipaddr.process(one).toByteArray().join() === ipaddr.process(other).toByteArray().join();
}

/** One server may listen on all of these at once. */
export function isThisMachine(address: string): boolean {
  if (['loopback', 'unspecified'].includes(ipaddr.process(address).range())) return true;
  const own = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  return own.some((each) => isSameAddress(each.address, address));
}
