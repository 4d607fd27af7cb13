/** Runs one task for each key. All who ask meanwhile share the next run, which begins after they asked. */
export class OneAtATime<Result> {
  private readonly running = new Map<string, Promise<Result>>();
  private readonly waiting = new Map<string, Promise<Result>>();

  run(key: string, task: () => Promise<Result>): Promise<Result> {
    const current = this.running.get(key);
    if (!current) {
      const started = task().finally(() => this.running.delete(key));
      this.running.set(key, started);
      return started;
    }
    const start = (): Promise<Result> => {
      this.waiting.delete(key);
      return this.run(key, task);
    };
    const next = this.waiting.get(key) ?? current.then(start, start);
    this.waiting.set(key, next);
    return next;
  }
}
