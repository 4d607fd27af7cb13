import { Body, Controller, Delete, Get, Patch, Put, Query } from '@nestjs/common';
import { Feedback, FeedbackPatch, FeedbackQuery, NewFeedback, type Page, pageOf } from '@toolyard/contracts';
import { resource, TURN } from '../access/access.js';
import { type Actor, CurrentActor, FoundId, Requires } from '../access/decorators.js';
import { Operation } from '../http/operation.js';
import { FeedbackQueue } from './feedback-queue.js';

const FEEDBACK = resource('feedback', 'SELECT workspace_id FROM feedback WHERE turn_id = $1');

@Controller('api')
export class FeedbackController {
  constructor(private readonly queue: FeedbackQueue) {}

  @Requires('ask', TURN)
  @Put('turns/:id/feedback')
  @Operation({
    summary: 'Rate an answer',
    description: "It shares the turn's question, answer and SQL with the workspace's editors.",
    returns: Feedback,
  })
  give(@FoundId() turnId: string, @Body({ schema: NewFeedback }) feedback: NewFeedback): Promise<Feedback> {
    return this.queue.give(turnId, feedback);
  }

  @Requires('ask', TURN)
  @Delete('turns/:id/feedback')
  @Operation({ summary: 'Take a rating back, and stop sharing its turn', status: 204 })
  withdraw(@FoundId() turnId: string): Promise<void> {
    return this.queue.withdraw(turnId);
  }

  @Requires('feedback.review')
  @Get('feedback')
  @Operation({ summary: "List the workspace's feedback, latest first", returns: pageOf(Feedback) })
  list(
    @CurrentActor() actor: Actor,
    @Query({ schema: FeedbackQuery }) query: FeedbackQuery,
  ): Promise<Page<Feedback>> {
    return this.queue.list(actor, query);
  }

  @Requires('feedback.review', FEEDBACK)
  @Patch('feedback/:id')
  @Operation({ summary: "Mark feedback as reviewed, by its turn's id", returns: Feedback })
  update(
    @FoundId() turnId: string,
    @Body({ schema: FeedbackPatch }) { reviewed }: FeedbackPatch,
  ): Promise<Feedback> {
    return this.queue.setReviewed(turnId, reviewed);
  }
}
