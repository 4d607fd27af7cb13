import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { periodically } from '@toolyard/platform';
import { Profiler } from '@toolyard/tables';

const CHECK_EVERY_MS = 1000;

/** Profiles the tables that no request has: large ones, and those of an earlier release. One at a time. */
@Injectable()
export class ProfileSchedule implements OnApplicationBootstrap, OnModuleDestroy {
  private stop: (() => void) | undefined;

  constructor(private readonly profiler: Profiler) {}

  onApplicationBootstrap(): void {
    this.stop = periodically('table profiles', CHECK_EVERY_MS, async () => {
      while (this.stop && (await this.profiler.refreshNext()));
    });
  }

  onModuleDestroy(): void {
    this.stop?.();
    this.stop = undefined;
  }
}
