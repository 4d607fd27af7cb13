import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect } from 'vitest';
import { Caller, type Reply } from '../support/caller.js';
import type { Cluster } from '../support/cluster.js';

/** The document lets a later release add fields. This one must send none that it doesn't describe. */
function closed(key: string, value: any) {
  const isOpenObject = key !== 'properties' && value?.type === 'object' && value.properties;
  return isOpenObject ? { additionalProperties: false, ...value } : value;
}

/** `caller` has its replies checked against the contract. */
export type Tour = (caller: Caller, cluster: Cluster, contract: Contract) => Promise<void>;

/** Holds what a gateway really sends to its OpenAPI document. */
export class Contract {
  private readonly ajv = new Ajv2020({ strict: false, validateFormats: false });
  private readonly tried = new Set<string>();

  constructor(private readonly document: any) {
    this.ajv.addSchema(JSON.parse(JSON.stringify(document), closed), 'api');
  }

  /** The same caller, with each reply checked. */
  checking({ url, key, id }: Caller) {
    const caller = new Caller(url, key, id);
    const request = caller.request.bind(caller);
    caller.request = async (method, path, ...rest) => {
      const reply = await request(method, path, ...rest);
      this.expectReply(method.toLowerCase(), path.split('?')[0]!, reply);
      return reply;
    };
    return caller;
  }

  expectNamed(name: string, value: unknown) {
    this.expectAt(['components', 'schemas', name], value);
  }

  /** The operations that have not yet been seen to succeed. */
  untried() {
    return Object.entries<object>(this.document.paths)
      .flatMap(([path, item]) => Object.keys(item).map((method) => `${method} ${path}`))
      .filter((operation) => !this.tried.has(operation));
  }

  private expectReply(method: string, url: string, { status, headers, body }: Reply) {
    const path = Object.keys(this.document.paths).find(
      (template) =>
        this.document.paths[template][method] &&
        new RegExp(`^${template.replaceAll(/\{\w+\}/g, '[^/]+')}$`).test(url),
    )!;
    expect(path, `${method} ${url} is described`).toBeDefined();
    const outcome = status < 400 ? String(status) : 'default';
    const response = this.document.paths[path][method].responses[outcome];
    expect(response, `${method} ${path} may answer ${status}`).toBeDefined();
    if (status < 400) this.tried.add(`${method} ${path}`);
    if (!response.content) return expect(body).toBe('');

    const type = headers.get('content-type')!.split(';')[0]!;
    expect(Object.keys(response.content)).toContain(type);
    if (!response.content[type].schema) return;
    const values =
      type === 'text/event-stream'
        ? body.match(/(?<=^data: )\{.*/gm).map((data: string) => JSON.parse(data))
        : [body];
    for (const value of values)
      this.expectAt(['paths', path, method, 'responses', outcome, 'content', type, 'schema'], value);
  }

  private expectAt(steps: string[], value: unknown) {
    const pointer = steps.map((step) => encodeURIComponent(step.replaceAll('/', '~1'))).join('/');
    const validate = this.ajv.getSchema(`api#/${pointer}`)!;
    expect(validate(value) ? [] : validate.errors, `${steps.join(' ')}: ${JSON.stringify(value)}`).toEqual(
      [],
    );
  }
}
