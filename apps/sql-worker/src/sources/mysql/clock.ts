const DAY_MS = 86_400_000;

/** The time zone of a MySQL session. */
export class Clock {
  private readonly format: Intl.DateTimeFormat;
  /** As `+08:00`. */
  readonly currentOffset: string;
  /** Set when the server knows no zone by name, as it doesn't until its zone tables are loaded. */
  fixedOffset: string | undefined;

  constructor(readonly zone: string) {
    this.format = new Intl.DateTimeFormat('en', { timeZone: zone, timeZoneName: 'longOffset' });
    this.currentOffset = this.offsetOf(Date.now());
  }

  /** The fixed offset is wrong for a part of the year. */
  get isApproximate(): boolean {
    const offsets = [0, 91, 182, 273].map((days) => this.offsetOf(Date.now() - days * DAY_MS));
    return this.fixedOffset !== undefined && offsets.some((offset) => offset !== this.fixedOffset);
  }

  /** Empty in the hour that a change of clocks repeats. */
  offsetAt(clock: string): string {
    const asUtc = Date.parse(`${clock}Z`);
    const candidates = (): string[] =>
      [...new Set([asUtc - DAY_MS, asUtc + DAY_MS].map((time) => this.offsetOf(time)))].filter(
        (offset) => this.offsetOf(Date.parse(clock + offset)) === offset,
      );
    const [offset = '', ...others] = this.fixedOffset ? [this.fixedOffset] : candidates();
    return others.length > 0 ? '' : offset.replace('+00:00', 'Z');
  }

  private offsetOf(time: number): string {
    return /[+-]\d\d:\d\d/.exec(this.format.format(time))?.[0] ?? '+00:00';
  }
}
