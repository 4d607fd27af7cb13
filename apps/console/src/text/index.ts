import { language } from '../state/preferences.js';
import { useStore } from '../state/store.js';
import { errors as enErrors } from './errors.en.js';
import { errors as zhErrors } from './errors.zh.js';
import { notices as enNotices } from './notices.en.js';
import { notices as zhNotices } from './notices.zh.js';
import * as agents from './topics/agents.js';
import * as calls from './topics/calls.js';
import * as chat from './topics/chat.js';
import * as checks from './topics/checks.js';
import * as documents from './topics/documents.js';
import * as imports from './topics/imports.js';
import * as quality from './topics/quality.js';
import * as shell from './topics/shell.js';
import * as sources from './topics/sources.js';
import * as tables from './topics/tables.js';
import * as tools from './topics/tools.js';
import * as workspaces from './topics/workspaces.js';

const texts = {
  en: {
    ...shell.en,
    ...chat.en,
    ...calls.en,
    ...tables.en,
    ...imports.en,
    ...documents.en,
    ...tools.en,
    ...workspaces.en,
    ...agents.en,
    ...sources.en,
    ...checks.en,
    ...quality.en,
    errors: enErrors,
    notices: enNotices,
  },
  zh: {
    ...shell.zh,
    ...chat.zh,
    ...calls.zh,
    ...tables.zh,
    ...imports.zh,
    ...documents.zh,
    ...tools.zh,
    ...workspaces.zh,
    ...agents.zh,
    ...sources.zh,
    ...checks.zh,
    ...quality.zh,
    errors: zhErrors,
    notices: zhNotices,
  },
};

export type Texts = typeof texts.en;

export function useText(): Texts {
  return texts[useStore(language)];
}

/** For code outside components. */
export function currentText(): Texts {
  return texts[language.get()];
}
