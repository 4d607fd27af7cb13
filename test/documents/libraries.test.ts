// These topics share the cluster of libraries/rig.ts.
import './libraries/corpus.js';
import './libraries/versions.js';
import './libraries/members.js';
import './libraries/sync.js';
