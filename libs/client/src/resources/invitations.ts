import type {
  CreatedInvitation,
  Invitation,
  InvitationPreview,
  NewInvitation,
  Page,
  SignedUp,
  Workspace,
} from '@toolyard/contracts';
import { type Http, route } from '../http.js';
import type { ListOptions, RequestOptions } from '../options.js';

export class Invitations {
  readonly #http: Http;

  constructor(http: Http) {
    this.#http = http;
  }

  /** The `code`, and the `link` to the console that carries it, are shown only this once. */
  async create(
    workspaceId: string,
    { signal, ...body }: Partial<NewInvitation> & RequestOptions = {},
  ): Promise<CreatedInvitation & { link: string }> {
    const path = route`workspaces/${workspaceId}/invitations`;
    const invitation = await this.#http.json<CreatedInvitation>('POST', path, { body, signal });
    const link = invitation.link ?? new URL(`#invite=${invitation.code}`, this.#http.endpoint.base).href;
    return { ...invitation, link };
  }

  /** Those that can still be used, newest first. */
  list(workspaceId: string, options?: ListOptions): Promise<Page<Invitation>> {
    return this.#http.list(route`workspaces/${workspaceId}/invitations`, options);
  }

  revoke(workspaceId: string, id: string, options?: RequestOptions): Promise<void> {
    return this.#http.delete(route`workspaces/${workspaceId}/invitations/${id}`, options);
  }

  /** What the code leads to. It spends no use, and the token may be empty. */
  preview(code: string, options?: RequestOptions): Promise<InvitationPreview> {
    return this.#http.json('POST', 'invitations/preview', { ...options, body: { code }, repeatable: true });
  }

  /** Someone who is already a member keeps their role. */
  accept(code: string, options?: RequestOptions): Promise<Workspace> {
    return this.#http.json('POST', 'invitations/accept', { ...options, body: { code } });
  }

  /** Joins as a new user, whose `api_key` is shown only this once. The token may be empty. */
  signUp(code: string, name: string, options?: RequestOptions): Promise<SignedUp> {
    return this.#http.json('POST', 'invitations/sign-up', { ...options, body: { code, name } });
  }
}
