import type { Duplex } from 'node:stream';

/** For a greeting. Whoever expects more says so. */
const GREETING_BYTES = 1_000_000;

/**
 * A driver's socket to a server that a user chose. The drivers trust their server: they buffer a message of any
 * size, and a malformed one throws from the socket's listener, which would end the process.
 */
export class Wire {
  /** The server sent more than was expected, and was cut off. */
  overflowed = false;
  private bytesLeft = GREETING_BYTES;
  private readonly streams: Duplex[] = [];

  /** Both drivers replace their `stream` when TLS starts. */
  watch(driver: { stream: Duplex }): void {
    this.guard(driver.stream);
    Object.defineProperty(driver, 'stream', {
      get: () => this.streams.at(-1),
      set: (stream: Duplex) => {
        this.guard(stream);
      },
    });
  }

  get isOpen(): boolean {
    return this.streams.every((stream) => stream.writable);
  }

  expect(bytes: number): void {
    this.bytesLeft = bytes;
  }

  /** Whatever waits on the driver fails with the reason. */
  cut(reason = 'The connection was closed'): void {
    this.streams.at(-1)?.destroy(new Error(reason));
    this.streams[0]?.destroy();
  }

  private guard(stream: Duplex): void {
    this.streams.push(stream.on('error', () => {}));
    const emit = stream.emit.bind(stream);
    stream.emit = (event: string, ...values: unknown[]): boolean => {
      if (event !== 'data') return emit(event, ...values);
      this.bytesLeft -= (values[0] as Buffer).length;
      try {
        emit(event, ...values);
      } catch {
        this.cut('The server does not speak this protocol');
      }
      if (this.bytesLeft < 0) {
        this.overflowed = true;
        this.cut('The server sent too much');
      }
      return true;
    };
  }
}
