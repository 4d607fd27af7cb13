import { serviceModel } from '@toolyard/platform';
import { z } from 'zod';
import { defineTool } from '../declaration.js';

// Published as a number, which is what a model should send; its digits as a string pass too.
const Side = z.preprocess(
  (side) => (typeof side === 'string' ? Number(side) : side),
  z.literal([512, 768, 1024], 'expected 512, 768 or 1024'),
);

export const generateImage = defineTool({
  name: 'generate_image',
  description:
    'Draw a picture from a description. It costs the user points (2 at 512×512, 10 at 1024×1024), so call it only when they ask for a picture, and never for a chart. Show the result as ![description](image_url).',
  category: 'image',
  queue: 'tools-utility',
  input: z.object({
    user_prompt: z.string().trim().min(1).max(32_000).describe('What to draw: subject, setting and style'),
    width: Side.default(1024).describe('In pixels; 1024 unless given'),
    height: Side.default(1024).describe('In pixels; 1024 unless given'),
  }),
  effect: 'read',
  saves: true,
  timeoutMs: ({ env }) => 2 * env.MODEL_IDLE_TIMEOUT_MS,
  missing: (settings) => (serviceModel(settings, 'image') ? undefined : 'Set IMAGE_MODEL.'),
});

export const analyzeImage = defineTool({
  name: 'analyze_image',
  description:
    "Look at one of the user's images, generated or uploaded, and describe it or answer a question about it. It can't open images on the web.",
  category: 'image',
  queue: 'tools-utility',
  input: z.object({
    image_url: z.string().min(1).describe('The image_url that generate_image or an upload gave'),
    question: z.string().trim().optional().describe("What to find out, in the user's language"),
  }),
  effect: 'read',
  worksOn: 'images',
  timeoutMs: ({ env }) => 2 * env.MODEL_IDLE_TIMEOUT_MS,
  missing: (settings) => (serviceModel(settings, 'vision') ? undefined : 'Set VISION_MODEL.'),
});
