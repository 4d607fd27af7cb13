import { z } from 'zod';

const Host = z.union([
  z.ipv4(),
  z.ipv6(),
  z.cidrv4(),
  z.cidrv6(),
  z.string().regex(/^[a-z_][\w.-]*$|^\d[\w.-]*[a-z][\w-]*$/),
]);
const WITH_PORT = /^(?:\[(.+)\]|([^:]+))(?::(\d{1,5}))?$/;

/** Names, addresses and CIDR ranges, separated by commas. A name or an address may have a port. */
export const HostList = z.string().transform((list, context) =>
  list
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((entry) => {
      const [, bracketed, plain, port] = WITH_PORT.exec(entry) ?? [];
      const host = bracketed ?? plain ?? entry;
      if (!Host.safeParse(host).success)
        context.addIssue({
          code: 'custom',
          message: 'expected HOST, HOST:PORT or ADDRESS/BITS, separated by commas',
        });
      return { host, port: port ? Number(port) : undefined };
    }),
);
