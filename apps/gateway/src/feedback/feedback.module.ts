import { Module } from '@nestjs/common';
import { StoreModule } from '@toolyard/store';
import { FeedbackQueue } from './feedback-queue.js';
import { FeedbackController } from './feedback.controller.js';

@Module({ imports: [StoreModule], controllers: [FeedbackController], providers: [FeedbackQueue] })
export class FeedbackModule {}
