import { FairShare } from '@toolyard/work';

/** Who a connection is for. All the logins that one user borrows count towards one share. */
export interface Borrower {
  userId: string;
  login: string;
}

export interface Poolable {
  readonly isOpen: boolean;
  /** Resolves once the server has let go of it, and never rejects. */
  close(): Promise<void>;
}

interface Idle<Connection> {
  login: string;
  connection: Connection;
}

/**
 * At most `size` connections, whatever the number of logins, shared fairly among users. An idle one of the same
 * login is reused, and otherwise the least recently used makes way.
 */
export class FairPool<For extends Borrower, Connection extends Poolable> {
  /** Least recently used first. */
  private idle: Idle<Connection>[] = [];
  private closed = false;
  private readonly share: FairShare;

  constructor(
    private readonly size: number,
    private readonly open: (borrower: For) => Promise<Connection>,
  ) {
    this.share = new FairShare(size);
  }

  async use<Result>(
    borrower: For,
    signal: AbortSignal,
    work: (connection: Connection) => Promise<Result>,
  ): Promise<Result> {
    await this.share.enter(borrower.userId, signal);
    let connection: Connection | undefined;
    try {
      connection = this.takeIdle(borrower.login) ?? (await this.replaceIdle(borrower));
      signal.throwIfAborted();
      return await work(connection);
    } finally {
      if (connection?.isOpen && !this.closed) this.idle.push({ login: borrower.login, connection });
      else await connection?.close();
      this.share.leave(borrower.userId);
    }
  }

  heldBy(userId: string): number {
    return this.share.heldBy(userId);
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all(this.idle.splice(0).map(({ connection }) => connection.close()));
  }

  private takeIdle(login: string): Connection | undefined {
    this.idle = this.idle.filter(({ connection }) => connection.isOpen);
    const index = this.idle.findLastIndex((idle) => idle.login === login);
    return index < 0 ? undefined : this.idle.splice(index, 1)[0]?.connection;
  }

  private async replaceIdle(borrower: For): Promise<Connection> {
    if (this.share.taken + this.idle.length > this.size) await this.idle.shift()?.connection.close();
    return this.open(borrower);
  }
}
