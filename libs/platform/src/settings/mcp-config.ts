import { Role } from '@toolyard/contracts';
import { z } from 'zod';

/** YAML reads `8080` and `true` as a number and a boolean. */
const word = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const words = z.record(z.string(), word);

const toolOptions = {
  /** Only these tools, by the server's own names. */
  tools: z.array(z.string()).optional(),
  /** All of its tools, or those named, change nothing: they need no approval and may be retried. */
  read_only: z
    .union([z.boolean(), z.array(z.string())], 'expected true, false or a list of tools')
    .default(false),
  /** The lowest role that may call its tools. */
  min_role: Role.optional(),
  /** Only these workspaces have its tools, each named by its id or its external id. */
  workspaces: z.array(word).optional(),
  /** Calls a minute, for each tool and user. */
  rate_limit: z.int().positive().optional(),
  timeout_ms: z.int().positive().max(86_400_000).default(60_000),
  disabled: z.boolean().default(false),
};

const StdioServer = z.object({
  command: z.string().min(1),
  args: z.array(word).default([]),
  env: words.optional(),
  cwd: z.string().optional(),
});
const HttpServer = z.object({ url: z.url({ protocol: /^https?$/ }), headers: words.optional() });

/** Not strict, so that an entry can be copied from another MCP host with that host's own keys. */
export const McpServerConfig = z.intersection(
  z.union(
    [StdioServer, HttpServer],
    'expected a command (with a list of args and a map of env), or an http(s) url (with a map of headers)',
  ),
  z.object(toolOptions),
);
export type McpServerConfig = z.infer<typeof McpServerConfig>;
