export { EmbeddingModel, mayBeTooLong } from '@toolyard/llm';
